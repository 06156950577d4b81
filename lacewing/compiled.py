"""Imports the hot modules of `lacewing.reading` from their compiled form, where there is one.

`scripts/compile.py` makes it from the same source with mypyc. It lies in a folder of its own with a
digest of that source, so a file that was edited since is never shadowed: all then run from source.
"""

import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from zlib import crc32

# Those that loop over a page's elements or blocks. Array code gains nothing from compiling.
_BY_PACKAGE = {
    "": "block_groups blocks nesting teasers templates text_hash white_space",
    "content.": "boxes copies facts sampling",
    "html.": "addresses ads aria builder code context cookie_notices elements footnotes forms"
    " hidden hints images inline menus own_text roles spacing tables typed_math walker",
    "metadata.": "bylines declared",
    "refusals.": "view",
    "render.": "escaping inline markdown outline plain",
}
MODULES = [
    f"lacewing.reading.{package}{name}"
    for package, names in _BY_PACKAGE.items()
    for name in names.split()
]
FOLDER = Path(__file__).with_name("_compiled")
# All the code is in one library. Each module's own file only calls into it.
GROUP = "lacewing._compiled.reading"
STAMP = "digest"
SUFFIX = EXTENSION_SUFFIXES[0]


def source_of(module: str) -> Path:
    return Path(__file__).parents[1].joinpath(*module.split(".")).with_suffix(".py")


def digest() -> str:
    """Of all that the compiled code depends on."""
    return " ".join([SUFFIX, *(f"{crc32(source_of(one).read_bytes()):x}" for one in MODULES)])


def is_wanted() -> bool:
    return os.environ.get("LACEWING_COMPILED") != "0"


def is_current() -> bool:
    try:
        return (FOLDER / STAMP).read_text() == digest()
    except OSError:
        return False


@cache
def is_used() -> bool:
    """Decided once, since compiled modules work only with each other."""
    if not (is_wanted() and is_current()):
        return False
    try:
        import_module(f"{GROUP}__mypyc")
    except ImportError:
        # It was built for another system.
        return False
    return True


class Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in MODULES or not is_used():
            return None
        file = str(FOLDER / f"{name}{SUFFIX}")
        return spec_from_file_location(name, file, loader=ExtensionFileLoader(name, file))


def install() -> None:
    sys.meta_path.insert(0, Finder)

"""Compile the hot modules of reading with mypyc. Installing Lacewing runs this.

python scripts/compile.py [FOLDER]      # by default lacewing/_compiled, where a checkout finds them
"""

import os
import runpy
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

from mypyc.build import mypycify
from setuptools import setup

ROOT = Path(__file__).resolve().parents[1]
# By its path, since importing the package would need its dependencies.
compiled = SimpleNamespace(**runpy.run_path(str(ROOT / "lacewing/compiled.py")))

# Compiled code takes all other modules as untyped. So it checks none of their values' types and
# inlines none of their constants, and no edit to them makes it stale.
_MYPY_CONFIG = """
[mypy]
follow_imports = skip
ignore_missing_imports = True
[mypy-numpy.*]
follow_imports_for_stubs = True
"""


def build(work: Path) -> Path:
    """The folder of finished files."""
    digest, sources = compiled.digest(), []
    for module in compiled.MODULES:
        source = compiled.source_of(module).relative_to(ROOT)
        (work / source.parent).mkdir(parents=True, exist_ok=True)
        for package in source.parents[:-1]:
            (work / package / "__init__.py").touch()
        shutil.copy(ROOT / source, work / source)
        sources.append(str(source))
    (work / "mypy.ini").write_text(_MYPY_CONFIG)
    with chdir(work):
        extensions = mypycify(sources, opt_level="2", debug_level="0", group_name=compiled.GROUP)
        for extension in extensions:
            # A newer compiler's warning is no reason to go without. Most calls are into Python.
            extension.extra_compile_args = [*extension.extra_compile_args, "-w", "-fno-plt"]
        arguments = ["--quiet", "build_ext", "--build-lib=lib", f"--parallel={os.cpu_count() or 1}"]
        setup(name="compiled", packages=[], ext_modules=extensions, script_args=arguments)
    folder = work / "lib" / compiled.FOLDER.relative_to(ROOT)
    for module in compiled.MODULES:
        built = work / "lib" / (module.replace(".", "/") + compiled.SUFFIX)
        built.rename(folder / (module + compiled.SUFFIX))
    (folder / compiled.STAMP).write_text(digest)
    return folder


def main() -> None:
    target = Path(sys.argv[1]).resolve() if sys.argv[1:] else compiled.FOLDER
    with tempfile.TemporaryDirectory() as work:
        folder = build(Path(work))
        target.mkdir(parents=True, exist_ok=True)
        # The digest goes first and comes last, so that half a build is never taken for a whole.
        (target / compiled.STAMP).unlink(missing_ok=True)
        for file in sorted(folder.iterdir(), key=lambda file: file.name == compiled.STAMP):
            # Writing over a library would crash a server that has it loaded.
            (target / file.name).unlink(missing_ok=True)
            shutil.copy(file, target)


if __name__ == "__main__":
    main()

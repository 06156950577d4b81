"""The file formats besides HTML and plain kinds of text. Each is a module here with a `FORMAT`.

Every process imports them all, so each loads its parser only inside `open`.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from lacewing.reading.formats.body import Body
from lacewing.reading.formats.sniffing import media_type_of
from lacewing.reading.source import Source


@dataclass(frozen=True, kw_only=True)
class Format:
    # Takes the body and its declared media type. It is asked of every body, so it must be quick.
    matches: Callable[[bytes, str], bool]
    # Takes the body and where it came from. Raises `Problem`.
    open: Callable[[bytes, Source], Body]
    # By extension. They tell a crawl which links and responses are documents.
    media_types: dict[str, str]
    # Whether even a small file is read in a process that can be killed.
    is_heavy: bool = True


@cache
def formats() -> list[Format]:
    modules = pkgutil.iter_modules(__path__, f"{__name__}.")
    return [import_module(module.name).FORMAT for module in modules]


@cache
def document_types() -> dict[str, str]:
    """The media type of each extension that names a document."""
    return {name: kind for each in formats() for name, kind in each.media_types.items()}


def format_of(source: Source) -> Format | None:
    body, declared = source.body, media_type_of(source.content_type)
    if isinstance(body, str):
        return None
    return next((each for each in formats() if each.matches(body, declared)), None)

"""Calls anydoc's parser, which is local, and turns its errors into problems."""

import anydoc

from lacewing.problems import Problem
from lacewing.reading.formats.problems import damaged, encrypted, too_large


def parse(data: bytes, kind: anydoc.Format | None, name: str) -> anydoc.Document:
    try:
        return anydoc.to_document(data, kind)
    except anydoc.ConvertError as error:
        raise _problem(error, name) from None


def _problem(error: anydoc.ConvertError, name: str) -> Problem:
    if isinstance(error, anydoc.EncryptedError):
        return encrypted(name)
    if isinstance(error, anydoc.ResourceLimitError):
        return too_large(name, f"more in it than can be read ({error})")
    return damaged(name)

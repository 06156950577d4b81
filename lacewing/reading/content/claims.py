"""What a page claims to be, in its address and its head."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from lacewing.reading.blocks import Document
from lacewing.reading.content.words import Array

# Before the site's name, which may also close the title in brackets.
_SEPARATOR = re.compile(r" [-|–—·•»:] | \((?=.*\)$)")
_TELLING_META = ("article:published_time", "author", "product:price:amount", "og:price:amount")
_LONGEST_CLAIM = 400
_LONGEST_DESCRIPTION = 2000


class Claims(NamedTuple):
    """The hashes of the words of each claim."""

    address: Array
    types: Array
    title: Array
    # The title up to its first separator.
    title_lead: Array
    description: Array


def claims_of(document: Document) -> list[str]:
    """The text of each of `Claims`."""
    meta = document.declared.meta
    title = (meta.get("og:title") or document.declared.title)[:_LONGEST_CLAIM]
    types = [*sorted(document.declared.types), "og" + meta.get("og:type", "").lower()]
    types += [meta.get("generator", "").partition(" ")[0]]
    types += [name.replace(":", "") for name in _TELLING_META if name in meta]
    address, lead = _address(document.source.url or ""), _SEPARATOR.split(title, 1)[0]
    claims = [text[:_LONGEST_CLAIM] for text in (address, " ".join(types), title, lead)]
    claims.append(_description(document)[:_LONGEST_DESCRIPTION])
    # JSON-LD can spell a NUL.
    return [text.replace("\0", " ") for text in claims]


def _description(document: Document) -> str:
    declared = document.declared
    texts = [declared.meta.get("description") or declared.meta.get("og:description")]
    texts += [item.get(key) for key in ("description", "articleBody") for item in declared.json_ld]
    return " ".join(text for text in texts if isinstance(text, str))


def _address(url: str) -> str:
    """The subdomain and path, and words for their shape. A site's name would not carry over."""
    parts = urlsplit(url)
    folders = [folder for folder in parts.path.lower().split("/") if folder]
    last = folders[-1] if folders else ""
    subdomain = (parts.hostname or "").split(".")[:-2]
    shape = ["0d" + "x" * min(len(folders), 5), "0w" + "x" * min(last.count("-") // 2, 5)]
    ending = "0e" + last if url else ""
    return " ".join([*shape, *subdomain, *folders, ending, *("0f" + name for name in folders[:-1])])

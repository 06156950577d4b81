"""A page's URLs, made absolute as a browser would make them."""

import re
from functools import lru_cache
from typing import Final

from ada_url import join_url
from selectolax.lexbor import LexborNode

from lacewing.reading.white_space import collapsed

WEB_SCHEMES: Final = ("http://", "https://")
# Any other scheme could run code or open a local file when the link is followed.
_HARMLESS: Final = (*WEB_SCHEMES, "mailto:", "tel:", "sms:", "ftp://")
# Characters that normalising leaves alone in a fragment.
_PLAIN_FRAGMENT: Final = re.compile(r"[!#-;=?-_a-~]*").fullmatch
# A URL whose path and query normalising leaves alone, as it does most.
_SEGMENTS: Final = r"(?>/[a-zA-Z0-9_-][a-zA-Z0-9_.,:=%+@-]*+)*+/?(?:\?[a-zA-Z0-9_&=%.,:/+-]*+)?"
_PLAIN_PATH: Final = re.compile(
    rf"(https?://[a-zA-Z0-9_.:-]{{1,200}}+)?(?=/)({_SEGMENTS})"
).fullmatch
_PLAIN_RELATIVE: Final = re.compile(
    rf"((?>\.\./)*+)([a-zA-Z0-9_-][a-zA-Z0-9_.-]*+{_SEGMENTS})"
).fullmatch
# Stands in for an unknown base, to tell a relative URL from an absolute or broken one.
_NOWHERE: Final = "https://nowhere.invalid/"
_LONGEST_SHARED: Final = 300
MAX_LINK_TEXT: Final = 300


class Resolver:
    """Maps a URL as written to its normal form, or to "" if it is broken or unsafe.

    With no base, a relative URL stays relative.
    """

    def __init__(self, base_url: str | None) -> None:
        self._has_base = bool(base_url)
        self._base = base_url or _NOWHERE
        self._origin, self._folder = _origin_and_folder(self._base)
        # Each scheme and host as written, in normal form. A path by itself has the page's.
        self._roots = {"": self._origin[:-1]}
        self._known: dict[str, str] = {}

    def __getitem__(self, written: str) -> str:
        if (url := self._known.get(written)) is None:
            url = self._known[written] = self._resolve(written)
        return url

    def _resolve(self, written: str) -> str:
        reference = written.strip()
        end = reference.find("#")
        if end >= 0 and _PLAIN_FRAGMENT(reference, end + 1) and not reference[:end].endswith(" "):
            url = self[reference[:end]]
            url = url and url + reference[end:]
        else:
            url = self._absolute(reference)
        if not self._has_base and (url.startswith(_NOWHERE) or reference[:1] == "#"):
            url = reference
        return url

    def _absolute(self, reference: str) -> str:
        if plain := _PLAIN_PATH(reference):
            site: str = plain[1] or ""
            if (root := self._roots.get(site)) is None:
                root = self._roots[site] = _shared_join(_NOWHERE, site + "/")[:-1]
            return root and (reference if root == site else root + reference[len(site) :])
        if self._folder.startswith(WEB_SCHEMES) and (plain := _PLAIN_RELATIVE(reference)):
            folder = _shared_join(self._folder, plain[1]) if plain[1] else self._folder
            return folder + plain[2]
        # Join to as little of the base as matters, so that a site's pages share the answer.
        if reference.startswith(("/", *WEB_SCHEMES)):
            base = self._origin
        elif reference[:1].isalnum() or reference[:1] == ".":
            base = self._base if ":" in reference else self._folder
        else:
            base = self._base
        return _shared_join(base, reference)


def _join(base: str, reference: str) -> str:
    try:
        url = join_url(base, reference)
    except ValueError:
        return ""
    return url if url.startswith(_HARMLESS) else ""


_cached_join: Final = lru_cache(maxsize=8192)(_join)


def _shared_join(base: str, reference: str) -> str:
    is_short = len(base) + len(reference) <= _LONGEST_SHARED
    return _cached_join(base, reference) if is_short else _join(base, reference)


def _origin_and_folder(base: str) -> tuple[str, str]:
    if plain := _PLAIN_PATH(base):
        # Without the file's name, which is all that most pages of a site differ by.
        base = base[: base.rfind("/", 0, len(base.partition("?")[0])) + 1] if plain[1] else base
    return _shared_join(base, "/"), _shared_join(base, ".")


def base_url_of(bases: list[LexborNode], url: str | None) -> str | None:
    """What the page's relative URLs start from: its <base>, else its own URL."""
    for base in bases:
        if href := base.attributes.get("href"):
            declared = Resolver(url)[href]
            return declared if declared.startswith(WEB_SCHEMES) else url
    return url


def find_links(elements: list[LexborNode], resolver: Resolver) -> dict[str, str]:
    """Each http(s) URL that the elements link to or frame, with its first text."""
    links: dict[str, str] = {}
    for element in elements:
        # Quicker than `attributes`, which reads them all.
        attributes = element.attrs
        href = attributes.get("href")
        written = href or attributes.get("src") or attributes.get("data")
        if written and (url := resolver[written]).startswith(WEB_SCHEMES) and not links.get(url):
            links[url] = _link_text(element, bool(href) or "href" in attributes)[:MAX_LINK_TEXT]
    return links


def _link_text(link: LexborNode, has_text: bool) -> str:
    if has_text and (text := collapsed(link.text_lexbor())):
        return text
    attributes = link.attributes
    label = attributes.get("aria-label") or attributes.get("title") or attributes.get("alt")
    if not label and (image := link.css_first("img[alt]")):
        label = image.attributes["alt"]
    return collapsed(label) if label else ""

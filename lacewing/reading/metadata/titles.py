"""The page's own title, without the site's name that templates add to it."""

import re
from functools import lru_cache
from itertools import accumulate

from selectolax.lexbor import LexborNode

from lacewing.reading.metadata.declared import Declared, text_of, tidy
from lacewing.urls import host_of

_SEPARATOR = re.compile(r"( [-|–—·•»«:/~]{1,2} |\| ?|｜)")
_NOT_WORD = re.compile(r"[\W_]+")
_MAX_TITLE_LENGTH = 1000
_MAX_HEADINGS = 4
_MAX_ITEMS = 20


def read_title(declared: Declared, site_name: str | None, url: str | None) -> str | None:
    """The heading that a declared title confirms; else that title less the site's name."""
    titles = _declared_titles(declared)
    host = host_of(url) if url and url.startswith(("http://", "https://")) else ""
    site_keys = _site_keys((site_name or "")[:_MAX_TITLE_LENGTH], host)
    headings = []
    for heading in map(_heading_text, declared.elements["h1"][:_MAX_HEADINGS]):
        if (key := letters_of(heading)) not in site_keys:
            if _is_confirmed(key, titles):
                return heading
            headings.append(heading)
    # Where the site's name takes the <h1>, the page's own heading is the first <h2>.
    for heading in map(_heading_text, declared.elements["h2"][:1]):
        if (key := letters_of(heading)) not in site_keys and _is_confirmed(key, titles):
            return heading
    for heading in headings:
        if any(_resembles(title, heading) for title in titles):
            return heading
    shortened = [_without_site(title, site_keys) for title in titles]
    own = [title for title in shortened if letters_of(title) not in site_keys]
    return next(iter(own + shortened + headings), None)


def _declared_titles(declared: Declared) -> list[str]:
    candidates = [
        declared.meta.get("citation_title"),
        declared.first_meta("og:title", "twitter:title", "dc.title"),
        declared.title,
    ]
    candidates += (text_of(item.get("headline")) for item in declared.json_ld[:_MAX_ITEMS])
    return [title[:_MAX_TITLE_LENGTH] for title in candidates if title]


@lru_cache(maxsize=256)
def _site_keys(site_name: str, host: str) -> frozenset[str]:
    """The names that the site goes by."""
    host = host.removeprefix("www.")
    labels = host.split(".")
    return frozenset(map(letters_of, ("", site_name, host, max(labels[-3:-1] or labels, key=len))))


def _heading_text(node: LexborNode) -> str:
    return tidy(node.text()[:_MAX_TITLE_LENGTH]).rstrip("¶#🔗\u200b\uf0c1 ")


def _is_confirmed(heading_key: str, titles: list[str]) -> bool:
    """Whether the heading is a title's first parts. A last part is mostly the site's name."""
    parts = (map(letters_of, _SEPARATOR.split(title)[::2]) for title in titles)
    return any(heading_key in accumulate(keys) for keys in parts)


def _resembles(title: str, heading: str) -> bool:
    """Titles are reworded for search engines, and the heading is then what readers see."""
    words = set(_NOT_WORD.sub(" ", heading).casefold().split())
    shared = words.intersection(_NOT_WORD.sub(" ", title).casefold().split())
    return len(words) > 2 and len(shared) >= 0.5 * len(words)


def _without_site(title: str, site_keys: frozenset[str]) -> str:
    parts = _SEPARATOR.split(title)
    if len(parts) > 1 and letters_of(parts[0]) in site_keys:
        parts = parts[2:]
    elif len(parts) > 1 and _names_site(parts[-1], site_keys):
        parts = parts[:-2]
    shortened = "".join(parts).strip()
    # A bar is no punctuation of a sentence: what follows it is a section or a brand.
    lead = shortened.partition(" | ")[0]
    return lead if lead.count(" ") > 1 else shortened or title


def _names_site(part: str, site_keys: frozenset[str]) -> bool:
    key = letters_of(part)
    return any(
        key == site or (min(len(key), len(site)) > 3 and (site in key or site.startswith(key)))
        for site in site_keys
    )


def letters_of(text: str) -> str:
    """What stays the same however a name is spaced, punctuated or capitalised."""
    return _NOT_WORD.sub("", text).casefold()

"""Which pages wait for the others.

Of pages with one text, the first to be reported is the original. So a URL that a reader would not
cite waits: an old version, a translation, a view for printing. A `limit` is better spent too.
"""

import re
from collections.abc import Container, Sequence

from crawler.policy.keys import split_url
from crawler.policy.languages import is_among, language_folder, normal_tag

# Every rank is below this.
RANKS = 100_000

_VERSION = re.compile(
    r"/(?:(?:v|version-?)(?=\d)|(?=\d+\.))(?:20)?(?P<major>\d\d?)"
    r"(?:\.(?P<minor>\d\d?|x))?(?:\.(?:\d{1,3}|x))?(?=/|$)"
    r"|/(?:next|nightly|canary|devel|unreleased|master|old|legacy|archived)(?=/)",
    re.IGNORECASE,
)
_NUMBERED_VERSIONS = 100 * 100
_OTHER_VIEW = re.compile(r"[/.](?:print|printable|amp)(?:[/.]|$)")
_INDEX_FILE = re.compile(r"(?<=/)(?:index|default)\.\w{3,5}$")


def without_index_file(url: str) -> str:
    """/docs/ for /docs/index.html."""
    return _INDEX_FILE.sub("", url)


class CrawlOrder:
    def __init__(self, seed: str, seed_language: str | None, wanted: Sequence[str]) -> None:
        self._seed_path = split_url(seed).path + "/"
        self._wanted = wanted
        own = [normal_tag(tag) for tag in (language_folder(seed), seed_language) if tag]
        # A seed at /de/ may be an English page that stands in for a missing translation.
        self._own_languages = {own[0], own[0].partition("-")[0]} if own else set()

    def rank(self, url: str, source: str = "", beside: Container[str] = ()) -> int:
        """0 for most URLs. This one was found at `source`, `beside` other links."""
        path = split_url(url).path
        is_variant = self._is_variant(url, path, source, beside)
        return 4 * self._age(path) + 2 * self._is_translation(url) + is_variant

    def _is_translation(self, url: str) -> bool:
        if not (folder := language_folder(url)):
            return False
        if self._wanted:
            return not is_among(folder, self._wanted)
        return bool(self._own_languages) and normal_tag(folder) not in self._own_languages

    def _age(self, path: str) -> int:
        """The seed's version comes first, then the highest number, and last a name like `next`."""
        for version in _VERSION.finditer(path):
            if f"{version[0]}/" in self._seed_path:
                continue
            if not version["major"]:
                return _NUMBERED_VERSIONS + 1
            minor = version["minor"] or "x"
            number = 100 * int(version["major"]) + (int(minor) if minor.isdigit() else 99)
            return _NUMBERED_VERSIONS - number
        return 0

    def _is_variant(self, url: str, path: str, source: str, beside: Container[str]) -> bool:
        """A print view, or a longer spelling of another link: /a?ref=menu or /a/index.html."""
        if _OTHER_VIEW.search(path) and not _OTHER_VIEW.search(self._seed_path):
            return True
        plain = without_index_file(url.partition("?")[0])
        # A list's next page differs by a query too, but it is linked from that list.
        return plain != url and plain in beside and split_url(source).path != path

"""Links that would lead on for ever.

A URL's form alone refuses little, since honest sites have odd URLs too. Mostly a suspect link is
followed with a trail, and the walk ends once its pages stop saying anything new.
"""

import re
from collections import Counter
from functools import cached_property
from urllib.parse import unquote

from crawler.policy.calendars import CalendarTrap
from crawler.policy.keys import split_url
from crawler.policy.refusal import Refusal
from crawler.policy.session_ids import TOKEN, SessionIdTrap
from crawler.policy.trails import LinkVerdict, Trail, TrailState, digest_of, state_of
from lacewing.reading.source import Reading
from lacewing.urls import MAX_URL_LENGTH

MAX_SEGMENTS = 32
MAX_REPEATS = 3
MAX_QUERY_GROWTH = 4
MAX_SAME_PAGES = 20
MAX_RENUMBERED_PAGES = 2000
# The longest stride between neighbours in a pagination, as in ?offset=1000.
MAX_STRIDE = 1000

_FOLLOW: LinkVerdict = (None, None)
_NUMBER = re.compile(r"((?<==)-\d{1,18}|\d{1,18})")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_IMAGE = re.compile(r"!\[[^\]\[]*\]\(([^()\s]*)")
_CLOCK = re.compile(r"\b\d\d?:\d\d:\d\d(?:\.\d+)?")
# "Page 21 of 20: items 401 to 420 of 400" has this many numbers. A page with more has content.
_MOST_NUMBERS_OF_A_PAGER = 5
_NOTHING_HERE = re.compile(
    r"\bno (?:more |matching |search )?(?:results|items|posts|products|entries|articles|records)\b"
    r"(?! in\b)|\bnothing found\b",
    re.IGNORECASE,
)


class Traps:
    """Judges the links of one page. `reading` is None where its content is not at hand."""

    def __init__(self, url: str, trail: Trail | None, reading: Reading | None) -> None:
        self._host, self._path, self._query, _ = split_url(url)
        self._address = _address(url)
        self._origin = url.removesuffix(self._address)
        self._folder = self._path[: self._path.rindex("/") + 1]
        # The address, as text and numbers in turn.
        self._pieces = _NUMBER.split(self._address)
        self._has_token = bool(TOKEN.search(self._address))
        self._trail = trail
        self._is_read = reading is not None
        self._link_texts: dict[str, str] = {}
        self._markdown = ""
        if reading:
            self._link_texts = reading.links
            self._markdown = reading.main_text

    def judge(self, link: str) -> LinkVerdict:
        """Whether to refuse the link, and else the trail to keep with it."""
        _, path, query, _ = split_url(link)
        if fault := _fault_of_form(link, path, query):
            return _trap(fault)
        if not self._is_read:
            return _FOLLOW
        address = _address(link)
        return (
            (TOKEN.search(query) and self._session.judge(address))
            or (self._calendar and self._calendar.judge(address))
            or self._judge_next_page(address)
            or self._judge_longer_query(path, query)
            or self._judge_copy(address)
            or _FOLLOW
        )

    def _judge_next_page(self, address: str) -> LinkVerdict | None:
        own = self._pieces
        if len(own) == 1 or not address.startswith(own[0]):
            return None
        other = _NUMBER.split(address)
        numbers = zip(own[1::2], other[1::2], strict=True)
        strides = (abs(int(new)) - abs(int(old)) for old, new in numbers)
        if other[::2] != own[::2] or not any(0 < stride <= MAX_STRIDE for stride in strides):
            return None
        state, limit = self._pagination
        if state.stale >= limit:
            return _trap(f"It continues a series whose last {limit:,} pages showed nothing new.")
        return None, state.trail("pages")

    def _judge_longer_query(self, path: str, query: str) -> LinkVerdict | None:
        if path != self._path or not self._query or len(query) <= len(self._query):
            return None
        if query.count("&") <= self._query.count("&") and self._query not in query:
            return None
        growth = state_of(self._trail, "query").stale + 1
        if growth > MAX_QUERY_GROWTH:
            return _trap(f"Its query has grown on each of the last {growth} pages.")
        return None, TrailState(growth).trail("query")

    def _judge_copy(self, address: str) -> LinkVerdict | None:
        """One page under ever new URLs: relative links that nest, or an unknown session id."""
        nests = self._nests and address.startswith(self._folder)
        if not nests and not (self._has_token and TOKEN.search(address)):
            return None
        if self._copy_state.stale:
            return _trap("It is linked from a copy of an earlier page, under an ever new URL.")
        return None, self._copy_state.trail("echo")

    @cached_property
    def _nests(self) -> bool:
        """Whether the page links to itself one level down, as /a/b/ does to /a/b/b/."""
        segments = self._path.split("/")
        if len(segments) > MAX_SEGMENTS:
            return False
        tails = ("/".join(segments[start:]) for start in range(1, len(segments) - 1))
        return any(self._origin + self._folder + tail in self._link_texts for tail in tails)

    @cached_property
    def _text(self) -> str:
        return _LINK_TARGET.sub("]", self._markdown)

    @cached_property
    def _images(self) -> list[str]:
        return _IMAGE.findall(self._markdown)

    @cached_property
    def _links(self) -> list[str]:
        return [_address(url) for url in self._link_texts if split_url(url).host == self._host]

    @cached_property
    def _calendar(self) -> CalendarTrap | None:
        if not CalendarTrap.may_include(self._address):
            return None
        return CalendarTrap(self._address, self._trail, self._text, self._links)

    @cached_property
    def _session(self) -> SessionIdTrap:
        return SessionIdTrap(self._address, self._trail, self._links)

    @cached_property
    def _copy_state(self) -> TrailState:
        # Pages of one site can share their text; without its tokens, a copy shares its URL too.
        place = "" if self._nests else TOKEN.sub("", self._address)
        images = [url.rpartition("/")[2] for url in self._images]
        parts = [place, self._text.replace(self._path, ""), *images, *self._link_texts.values()]
        return state_of(self._trail, "echo").after(digest_of(parts))

    @cached_property
    def _pagination(self) -> tuple[TrailState, int]:
        """The state of this page's series, and how many stale pages it may have."""
        shape = self._pieces[::2]
        others = [link for link in self._links if _NUMBER.split(link)[::2] != shape]
        text = re.sub(r"\[\d+\]", "", self._text)
        content = "\n".join([text, *self._images, *others])
        if _says_it_is_empty(text):
            # What it shows and where it links still count: the words may be about a side list.
            rest = _without_own_numbers(content.removeprefix(text), self._pieces[1::2])
            core, limit = _NUMBER.sub("", text) + rest, MAX_SAME_PAGES
        else:
            # A page that differs by its own number alone may be item N of many: give it far longer.
            core = _without_own_numbers(_CLOCK.sub("", content), self._pieces[1::2])
            limit = MAX_SAME_PAGES if core == content else MAX_RENUMBERED_PAGES
        state = state_of(self._trail, "pages").after(digest_of(core.split()))
        return state._replace(seen=state.seen[-2:]), limit


def _says_it_is_empty(text: str) -> bool:
    if not _NOTHING_HERE.search(text) or "\n|" in text:
        return False
    return len(_NUMBER.findall(_CLOCK.sub("", text))) <= _MOST_NUMBERS_OF_A_PAGER


def _without_own_numbers(text: str, numbers: list[str]) -> str:
    """Without a page's number, nor those of the pages before and after it."""
    near = {abs(int(number)) + step for number in numbers for step in (-1, 0, 1)}
    return _NUMBER.sub(lambda found: "" if abs(int(found[0])) in near else found[0], text)


def _trap(detail: str) -> LinkVerdict:
    return Refusal("trap", detail), None


def _address(url: str) -> str:
    """All that follows the host."""
    return url[url.index("/", len("https://")) :]


def _fault_of_form(url: str, path: str, query: str) -> str | None:
    if len(url) > MAX_URL_LENGTH:
        return f"It is longer than {MAX_URL_LENGTH:,} characters."
    depth = path.count("/")
    if depth > MAX_SEGMENTS:
        return f"Its path has more than {MAX_SEGMENTS} segments."
    if depth > MAX_REPEATS and (segment := _repeated(path.split("/"))):
        return f"Its path repeats {unquote(segment)[:80]!r} more than {MAX_REPEATS} times."
    if query.count("&") >= MAX_REPEATS and (pair := _repeated(query.split("&"), named=True)):
        return f"Its query repeats {pair[:80]!r} more than {MAX_REPEATS} times."
    if "%25252525" in query or "amp;amp;amp;" in query:
        return "Its query has been escaped over and over."
    return None


def _repeated(parts: list[str], *, named: bool = False) -> str | None:
    """Numbers do not count, as in /1/1/1/1, nor do a form's lists, as in n[]=0&n[]=0."""
    if len(parts) - len(set(parts)) < MAX_REPEATS:
        return None
    counts = Counter(part for part in parts if part and not part.isdigit())
    repeated = (part for part, count in counts.items() if count > MAX_REPEATS)
    return next((part for part in repeated if not (named and "[]" in unquote(part))), None)

"""What goes into reading and what comes out. Both can cross to another process."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lacewing.page import Page, Screenshot, Strategy
from lacewing.problems import Problem

if TYPE_CHECKING:
    from lacewing.reading.watching import Watched

# Told of each stage as it happens: the event's type and its fields.
Observer = Callable[[str, dict[str, Any]], None]


@dataclass(frozen=True, kw_only=True)
class Source:
    """A body and what is known of where it came from."""

    body: bytes | str
    url: str | None = None
    requested_url: str | None = None
    content_type: str | None = None
    status: int | None = None
    strategy: Strategy = "supplied"
    # Set if the body is a browser's snapshot.
    rendering: "Rendering | None" = None
    # Why one side is missing, of a page that was to have both or to be rendered.
    render_error: str | None = None
    # What the page must have, or else its session is logged out.
    logged_in_selector: str | None = None
    # A site's monitor takes a page on which `include_selectors` match nothing for an empty one.
    may_match_nothing: bool = False
    # When reading must have ended, by `time.monotonic`.
    deadline: float | None = None


@dataclass(frozen=True)
class Rendering:
    """What comes with a snapshot."""

    # The same page without the browser.
    static: Source | None
    screenshot: Screenshot | None
    warnings: list[str]
    # Why it lacks some of its content.
    incomplete: str | None = None
    script_results: list[Any] | None = None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """How the rendered side of a page differs from the static one."""

    static_chars: int
    rendered_chars: int
    union_chars: int
    # The share of the union's text that needs no browser.
    static_coverage: float
    blocks_only_in_static: int
    blocks_only_in_rendered: int


@dataclass
class CrawlHints:
    """What a page tells a crawler, besides its `<a>` links and frames."""

    # URLs in `<link>`, click handlers, jump menus and plain text, each with its text.
    links: dict[str, str] = field(default_factory=dict)
    # The next page of its list. Found only for a crawl that follows nothing else.
    next_page: str | None = None
    # The `hreflang` of each link that has one.
    languages: dict[str, list[str]] = field(default_factory=dict)
    # Links that ask for confirmation, or that a script sends with another method than GET.
    actions: set[str] = field(default_factory=set)
    # The `<meta>` tags that may forbid something, by name.
    meta: dict[str, str] = field(default_factory=dict)
    # Whether a script in the page follows the URL's fragment.
    has_router: bool = False
    # Only for a page that may have routes: the ids of its headings, and the links to a fragment
    # of it that no element has.
    headings: set[str] = field(default_factory=set)
    loose_fragments: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Reading:
    """A page, and what a crawl needs of it whatever the options asked for."""

    page: Page
    # Each distinct absolute http(s) URL that the whole document links to, with its first text.
    links: dict[str, str]
    # One per block, the same in every process. Filled only on request, to learn site boilerplate.
    fingerprints: frozenset[int] = frozenset()
    # Those of the main content. Boilerplate that holds none of them would change nothing.
    kept_fingerprints: frozenset[int] = frozenset()
    comparison: Comparison | None = None
    # The main content, where the page itself has it neither as Markdown nor as text.
    text: str = ""
    # The same for two pages with the same main content, wherever their links lead.
    text_hash: str = ""
    # The same for short pages that show the same, as an error page does at every URL.
    digest: str | None = None
    hints: CrawlHints = field(default_factory=CrawlHints)
    # The places that a script may fill. Found only on request, to learn what needs a browser.
    unfilled: frozenset[str] = frozenset()
    # Where the sections of its Markdown begin. See `render.outline`.
    outline: list[tuple[int, int, str]] = field(default_factory=list)
    # What a comparison needs beside the page. Found only on request.
    watched: "Watched | None" = None

    @property
    def main_text(self) -> str:
        return self.page.markdown or self.page.text or self.text


class UnreadPage(Problem):
    """A page that was fetched but gives no result. A crawl still follows its links."""

    links: Mapping[str, str] = {}


class EmptyPage(UnreadPage):
    """A page with no text, such as a frameset."""

    # The URLs of its frames.
    frames: Sequence[str] = ()

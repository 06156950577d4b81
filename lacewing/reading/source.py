"""What goes into reading and what comes out. Both can cross to another process."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from lacewing.page import Page, Screenshot, Strategy
from lacewing.problems import Problem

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


@dataclass(frozen=True)
class Rendering:
    """What comes with a snapshot."""

    # The same page without the browser.
    static: Source | None
    screenshot: Screenshot | None
    warnings: list[str]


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


class EmptyPage(Problem):
    """A page with no text. A crawl still follows its links, such as a frameset's."""

    links: Mapping[str, str] = {}

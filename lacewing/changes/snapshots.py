"""What is kept of a page in order to compare it with a later reading."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Any, Self

import orjson

from lacewing.changes.diffs import filled_paths
from lacewing.changes.lines import (
    ASIDE,
    CANONICAL_JSON,
    CONTROL,
    MENU,
    OFFER,
    PRODUCT,
    prices_in,
    tidy,
    with_sorted_keys,
    words_of,
)
from lacewing.changes.offers import offer_lines
from lacewing.problems import Code, Problem
from lacewing.reading.watching import Watched, product_fields

_PERCENTAGE = re.compile(r"\d ?%|%\d").search
_LABELS = ("Price: ", "Stock: ", "Button: ")
_LONGEST_LABEL = 40
_LINES_AFTER_PRICE = 2
_SHOWN_METADATA = ("title", "description", "author")


@dataclass(frozen=True)
class Snapshot:
    # What is hashed and diffed: the main content, then lines that begin with one of `parts`.
    text: str
    # Set where only fields count. `text` is then their JSON.
    fields: dict[str, Any] | None = None
    # The text of the whole page, navigation and all, as far as it is known.
    whole: str = ""
    hidden: str = ""
    # The main content's links in footers and menus. None if the page's menus were not all read.
    margin_links: Sequence[str] | None = None
    # Where `whole` is not known, these still tell some of what the page had: the text of each
    # link by its URL, and the title, description and author.
    links: Mapping[str, str] = field(default_factory=dict)
    metadata: Sequence[str] = ()
    # The marks of the other parts that were looked for.
    parts: Sequence[str] = ()
    product: dict[str, str] = field(default_factory=dict)
    # The same for snapshots that were made alike. Empty if that is not known.
    reader: str = ""
    fetched_at: float = 0

    @classmethod
    def of_fields(cls, fields: dict[str, Any], ignore_patterns: Sequence[str], **more: Any) -> Self:
        steady = _tidied(fields, ignore_patterns)
        return cls(orjson.dumps(steady, option=CANONICAL_JSON).decode(), steady, **more)

    @property
    def hash(self) -> str:
        return sha256(self.text.encode(errors="replace")).hexdigest()

    def check_selectors_still_match(self, baseline: "Snapshot") -> None:
        """A field that is gone means a new layout far more often than new content."""
        if lost := sorted(filled_paths(baseline.fields) - filled_paths(self.fields)):
            raise Problem(
                Code.EMPTY,
                f"`extract_schema` no longer finds {', '.join(map(repr, lost[:10]))} on the page.",
                hint="The page's layout may have changed: correct the selector.",
            )


def page_snapshot(
    page: Mapping[str, Any], ignore_patterns: Sequence[str], watched: Watched | None = None
) -> Snapshot:
    """Of a page's JSON: its Markdown or else its text, and whatever else is known of it."""
    watched, form = watched or {}, "markdown" if page.get("markdown") is not None else "text"
    main = tidy(with_sorted_keys(page.get(form) or ""), ignore_patterns)
    others = tidy("\n".join(watched.get("others", ())), ignore_patterns)
    main = _without_lines(main, others)
    texts = (block["text"] for block in page.get("blocks", ()))
    whole = watched.get("whole") or page.get("full_markdown") or "\n".join(texts)
    asides = watched.get("asides", [] if whole else None)
    product = watched.get("product")
    if product is None and "product" in page:
        product = product_fields(page["product"] or {})
    found = {
        ASIDE: asides and _offers_among(asides),
        MENU: _offers_among(watched["in_menus"]) if "in_menus" in watched else None,
        CONTROL: watched.get("controls"),
        PRODUCT: None if product is None else [f"{name} {product[name]}" for name in product],
        OFFER: offer_lines(page) if "structured_data" in page else None,
    }
    parts = {mark: lines for mark, lines in found.items() if lines is not None}
    marked = [mark + " ".join(line.split()) for mark in parts for line in parts[mark]]
    kept = tidy("\n".join(marked), ignore_patterns).split("\n")
    kept = [line for line in kept if f"{line} " not in parts]
    metadata = page.get("metadata") or {}
    return Snapshot(
        "\n".join(filter(None, (main, *kept))),
        whole=tidy(
            whole or "\n".join([main, others, *asides] if asides is not None else ()),
            ignore_patterns,
        ),
        hidden=watched.get("hidden", ""),
        margin_links=watched.get("margin_links"),
        links=page.get("link_texts", {}),
        metadata=[text for name in _SHOWN_METADATA if (text := metadata.get(name))],
        parts=list(parts),
        product={
            name: value
            for name, value in (product or {}).items()
            if not ignore_patterns or f"{PRODUCT}{name} {value}" in kept
        },
        reader=f"{watched.get('reader', '')} {form}",
        fetched_at=fetch_time(page),
    )


def fetch_time(page: Mapping[str, Any]) -> float:
    stamp = page.get("extracted_at")
    return datetime.fromisoformat(stamp).timestamp() if stamp else 0


def _offers_among(asides: Sequence[str]) -> list[str]:
    """Prices, percentages and stock. The short lines after a price may say anything of stock."""
    from lacewing.reading.data.product.shown import says_stock

    offers, reach = [], 0
    for text in asides:
        has_price, is_short = bool(prices_in(text)), len(text) <= _LONGEST_LABEL
        is_offer = has_price or text.startswith(_LABELS) or _PERCENTAGE(text) or says_stock(text)
        if is_offer or (reach and is_short):
            offers.append(text)
        reach = _LINES_AFTER_PRICE if has_price and is_short else max(0, reach - 1) * is_short
    return offers


def _without_lines(text: str, unwanted: str) -> str:
    """A line that the text has more often goes from the end, where other products are."""
    if not unwanted:
        return text
    left, kept = Counter(map(words_of, unwanted.split("\n"))), []
    for line in reversed(text.split("\n")):
        left[words := words_of(line)] -= 1
        if left[words] < 0:
            kept.append(line)
    return "\n".join(reversed(kept))


def half_read(render_error: str) -> Problem:
    return Problem(
        Code.BROWSER_UNAVAILABLE,
        f"Without what its scripts add, the page cannot be compared: {render_error}",
        hint="If a request of the page failed, try again later. Else check the browser in /health,"
        " or use mode=static to compare the plain HTML.",
    )


def partly_scanned() -> Problem:
    return Problem(
        Code.TOO_COMPLEX,
        "Time ran out before OCR had read the whole document, so it cannot be compared.",
        hint="Raise `timeout`.",
        retryable=True,
    )


def _tidied(value: Any, ignore_patterns: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {name: _tidied(inner, ignore_patterns) for name, inner in value.items()}
    if isinstance(value, list):
        return [_tidied(inner, ignore_patterns) for inner in value]
    return tidy(value, ignore_patterns) if isinstance(value, str) else value

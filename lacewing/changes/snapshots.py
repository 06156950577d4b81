"""What is kept of a page in order to compare it with a later reading."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

import orjson

from lacewing.changes.diffs import changed_fields, filled_paths, unified_diff
from lacewing.changes.noise import remove_noise
from lacewing.changes.offers import offer_lines
from lacewing.problems import Code, Problem

# These marks depend on which of a block's neighbours are there.
_NESTING = re.compile(r"^(?: |[-*>] |\d{1,9}\. )+", re.M)
_CANONICAL_JSON = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS


@dataclass(frozen=True)
class Snapshot:
    # What is hashed and diffed.
    text: str
    # Set where only fields count. `text` is then their JSON.
    fields: dict[str, Any] | None = None
    # The text of the whole page, navigation and all, if it is known.
    whole: str = ""

    @classmethod
    def of_fields(cls, fields: dict[str, Any], ignore_patterns: Sequence[str]) -> Self:
        steady = _without_noise(fields, ignore_patterns)
        return cls(orjson.dumps(steady, option=_CANONICAL_JSON).decode(), steady)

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


@dataclass(frozen=True)
class Change:
    diff: str
    fields: dict[str, dict[str, Any]] | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


def page_snapshot(page: Mapping[str, Any], ignore_patterns: Sequence[str]) -> Snapshot:
    """Of a page's JSON: its Markdown or else its text, and its offers."""
    content = remove_noise(page.get("markdown") or page.get("text") or "", ignore_patterns)
    offers = remove_noise("\n".join(offer_lines(page)), ignore_patterns)
    texts = (block["text"] for block in page.get("blocks", ()))
    whole = remove_noise(page.get("full_markdown") or "\n".join(texts), ignore_patterns)
    return Snapshot("\n".join(filter(None, (content, offers))), whole=whole)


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


def compare(old: Snapshot, new: Snapshot) -> Change | None:
    if old.text == new.text or _only_the_selection_moved(old, new):
        return None
    fields = None if new.fields is None else changed_fields(old.fields or {}, new.fields)
    return Change(unified_diff(old.text, new.text), fields) if fields != {} else None


def _only_the_selection_moved(old: Snapshot, new: Snapshot) -> bool:
    """A new menu can tip a doubtful block into the main content, or out of it. Such a block is on
    both pages all the same."""
    before, after, on_old_page, on_new_page = (
        Counter(_NESTING.sub("", text).splitlines())
        for text in (old.text, new.text, old.whole, new.whole)
    )
    moved = (before - after) + (after - before)
    return bool(moved) and all(on_old_page[line] == on_new_page[line] > 0 for line in moved)


def _without_noise(value: Any, ignore_patterns: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {name: _without_noise(inner, ignore_patterns) for name, inner in value.items()}
    if isinstance(value, list):
        return [_without_noise(inner, ignore_patterns) for inner in value]
    return remove_noise(value, ignore_patterns) if isinstance(value, str) else value

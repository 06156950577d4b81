"""What a page's line says has become of it since an earlier crawl."""

from functools import partial
from typing import Any

from crawler.crawling.chunk_changes import CHUNK_CHANGE_FIELDS
from crawler.resources import Resources
from lacewing.changes import Change, Snapshot, compare, page_snapshot
from lacewing.changes.offers import offer_lines
from lacewing.changes.snapshots import half_read, partly_scanned
from lacewing.options.jobs import CrawlOptions
from lacewing.results import ResultLine

# The members of a line that hold for one comparison only.
CHANGE_FIELDS = frozenset({"change", "diff", "fields"}) | CHUNK_CHANGE_FIELDS
UNCHANGED = {"change": "unchanged"}
_COMPARED = ("markdown", "text", "structured_data", "product", "full_markdown", "blocks")


async def change_since(
    old: ResultLine | None, new: ResultLine, options: CrawlOptions, resources: Resources
) -> dict[str, Any]:
    """The line's `CHANGE_FIELDS`. Raises `Problem` if the page cannot be compared."""
    if old is None:
        return {"change": "added"}
    if new.render_error and old.strategy != "static":
        raise half_read(new.render_error)
    if new.partial:
        raise partly_scanned()
    # The two crawls may have asked for different formats.
    shared = [name for name in _COMPARED if name in old and name in new]
    if options.compare == "fields":
        change = await resources.with_patterns(partial(_field_change, old, new, options), options)
    elif old.content_hash == new.content_hash and not _offers_differ(old, new):
        change = None
    elif "markdown" in shared or "text" in shared:
        old, new = (ResultLine({name: body[name] for name in shared}) for body in (old, new))
        change = await resources.with_patterns(partial(_text_change, old, new, options), options)
    else:
        return {"change": "modified"}
    return {"change": "modified"} | change.to_dict() if change else UNCHANGED


def _offers_differ(old: ResultLine, new: ResultLine) -> bool:
    shared = [name for name in ("structured_data", "product") if name in old and name in new]
    before, after = (offer_lines({name: body[name] for name in shared}) for body in (old, new))
    return before != after


def _text_change(old: ResultLine, new: ResultLine, options: CrawlOptions) -> Change | None:
    return compare(*(page_snapshot(body, options.ignore_patterns) for body in (old, new)))


def _field_change(old: ResultLine, new: ResultLine, options: CrawlOptions) -> Change | None:
    before, after = (
        Snapshot.of_fields(body.extracted or {}, options.ignore_patterns) for body in (old, new)
    )
    # Only the fields that both crawls asked for can have stopped matching.
    if (old.extracted or {}).keys() == (new.extracted or {}).keys():
        after.check_selectors_still_match(before)
    return compare(before, after)

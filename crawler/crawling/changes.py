"""What a page's line says has become of it since an earlier crawl."""

from dataclasses import replace
from typing import Any

from crawler.crawling.chunk_changes import CHUNK_CHANGE_FIELDS
from crawler.crawling.earlier import Remembered
from crawler.scraping import Scraped
from crawler.scraping.comparing import PageComparer
from lacewing.changes.snapshots import half_read, partly_scanned
from lacewing.changes.versions import PageVersion, compared_part

# The members of a line that hold for one comparison only.
CHANGE_FIELDS = frozenset({"change", "diff", "fields"}) | CHUNK_CHANGE_FIELDS
ADDED, UNCHANGED, _MODIFIED = ({"change": name} for name in ("added", "unchanged", "modified"))


async def change_since(
    known: Remembered, now: Remembered, scraped: Scraped, comparer: PageComparer, read_alike: bool
) -> tuple[dict[str, Any], Remembered]:
    """The line's `CHANGE_FIELDS`, and `now` with what was learnt. Raises `Problem` if the page
    cannot be compared. `read_alike` says that both crawls have the same options for reading."""
    if now.body.render_error and known.body.strategy != "static":
        raise half_read(now.body.render_error)
    if now.body.partial:
        raise partly_scanned()
    old, new = (PageVersion(compared_part(one.body), **one.baseline) for one in (known, now))
    if known.is_from_other_version:
        # The server would have answered 304.
        if known.validators and known.validators == now.validators:
            return UNCHANGED, now
        traces = {"metadata": known.body.get("metadata"), "link_texts": known.links}
        old = replace(old, page={**old.page, **traces})
    elif not read_alike:
        # Other selectors make another page of the same HTML.
        old = replace(old, source=None, watched=old.watched | {"digest": -1})
    if not (
        comparer.by_fields or all({"markdown", "text"} & one.page.keys() for one in (old, new))
    ):
        if known.body.content_hash != now.body.content_hash:
            return _MODIFIED, now
        old, new = (replace(one, page={**one.page, "markdown": ""}) for one in (old, new))
    change, new = await comparer.compare(old, new, scraped)
    return _MODIFIED | change.to_dict() if change else UNCHANGED, replace(now, baseline=new.memo)

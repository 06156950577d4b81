"""Where a piece's date stands if not by its heading: about the start or the end of its text."""

from collections.abc import Iterator

from lacewing.reading.blocks import Block
from lacewing.reading.metadata.bylines import is_own
from lacewing.reading.metadata.dates import has_lone_date

# On other pages a date is an event's, a review's or a listed item's.
_DATED_TYPES = ("article", "forum")
# In blocks.
_OUTSIDE = 6
_INSIDE = 10
_LONGEST_LINE = 120


def lines_at_edges(blocks: list[Block], main: list[Block], page_type: str | None) -> Iterator[str]:
    """Short lines, kept or not, since a byline is often left out of the content."""
    if page_type not in _DATED_TYPES or not main or main[0] not in blocks or main[-1] not in blocks:
        return
    start, end = blocks.index(main[0]), blocks.index(main[-1])
    opening = blocks[max(start - _OUTSIDE, 0) : start + _INSIDE]
    closing = blocks[max(end - _OUTSIDE, 0) : end + _OUTSIDE // 2]
    for block in opening + closing:
        # A post's heading may date it, but an article's names the day that it is about.
        is_topic = page_type == "article" and block.level and not has_lone_date(block.text)
        if not is_topic and _may_be_byline(block):
            yield block.text


def _may_be_byline(block: Block) -> bool:
    if block.node.hidden or len(block.text) > _LONGEST_LINE:
        return False
    # An item that links elsewhere is a teaser, with the date of another piece.
    is_plain_item = block.kind == "item" and not block.link_count
    names = ((node.tag, node.attributes.get("class")) for node in block.node.lineage())
    return (is_plain_item or block.kind in ("paragraph", "heading")) and is_own(names)

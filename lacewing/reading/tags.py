"""What is known of a page's tags before it is parsed."""

import numpy as np
from numpy.typing import NDArray

# Elements that a browser sets on lines of their own.
BOXES = frozenset({
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form",
    "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "legend", "li", "main", "menu", "nav",
    "ol", "p", "search", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr",
    "ul",
})  # fmt: skip
_SHORT = 50_000


def count_tags_among(markup: bytes, beginnings: NDArray[np.bool_]) -> int:
    """`beginnings` says of each two bytes, as a little-endian number, whether to count the tag."""
    starts = (np.frombuffer(markup, np.uint8)[:-2] == ord("<")).nonzero()[0]
    pairs = np.ndarray(len(markup) - 2, "<u2", markup, 1, (1,))
    return int(np.count_nonzero(beginnings.take(pairs[starts])))


def count_tags(markup: bytes) -> int:
    if len(markup) < _SHORT:
        return markup.count(b"<")
    # Ten times as fast, once it has started.
    return int(np.count_nonzero(np.frombuffer(markup, np.uint8) == ord("<")))

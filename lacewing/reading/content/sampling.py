"""A huge page repeats its markup, so a sample of its blocks is judged for all of them.

Features for every block would take more memory than the blocks themselves.
"""

from typing import Final

from lacewing.reading.blocks import Document

MOST_BLOCKS_JUDGED: Final = 40_000
_FIRST: Final = 20_000
_LAST: Final = 1_000
_OF_EACH_SORT: Final = 3
_LONGEST_LABEL: Final = 24
# These go by the markup. The others go by a block's own text.
_BY_MARKUP: Final = ("hidden", "landmarks", "comments")


class Sample:
    """The page's two ends, and the first few blocks of each sort between them."""

    def __init__(self, document: Document) -> None:
        self._sorts = _sorts_of(document)
        self.positions: list[int] = []
        counts: dict[int, int] = {}
        end = len(self._sorts) - _LAST
        for position, sort in enumerate(self._sorts):
            counts[sort] = count = counts.get(sort, 0) + 1
            if count <= _OF_EACH_SORT or not _FIRST < position < end:
                self.positions.append(position)

    def spread(self, methods: list[str | None]) -> list[str | None]:
        """A block that was not judged is left out only if all of its sort were, for one reason."""
        by_sort: dict[int, str | None] = {}
        for position, method in zip(self.positions, methods, strict=True):
            sort = self._sorts[position]
            agrees = method in _BY_MARKUP and by_sort.get(sort, method) == method
            by_sort[sort] = method if agrees else None
        of_all = [by_sort[sort] for sort in self._sorts]
        for position, method in zip(self.positions, methods, strict=True):
            of_all[position] = method
        return of_all


def _sorts_of(document: Document) -> list[int]:
    """A number that blocks share if they are alike, and in elements of the same names."""
    numbers: dict[tuple[object, ...], int] = {}
    paths: list[object] = []
    for node in document.nodes:
        get = node.attributes.get
        # An id with a number in it is one of a series.
        name = (get("id") or "").rstrip("0123456789")
        above = paths[node.parent.index] if node.parent else None
        path = (above, node.tag, node.hidden, get("class"), get("role"), name)
        paths.append(numbers.setdefault(path, len(numbers)))
    sorts: list[int] = []
    for block in document.blocks:
        length = len(block.text)
        shape = (block.kind, length < _LONGEST_LABEL, 3 * block.link_chars > length)
        sorts.append(numbers.setdefault((paths[block.node.index], shape), len(numbers)))
    return sorts

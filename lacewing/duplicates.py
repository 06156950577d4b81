"""Leaving a crawl's copies out of what is written."""

from collections.abc import Iterable, Iterator

from lacewing.results import ResultLine


class DuplicateFilter:
    """A copy goes only if its original is there. A crawl may have stopped before it got to that."""

    def __init__(self, is_on: bool = True) -> None:
        self.is_on = is_on
        self._read: set[str] = set()
        # The first copy of each original that has not come yet.
        self._waiting: dict[str, ResultLine] = {}

    def passes(self, line: ResultLine) -> bool:
        if not self.is_on:
            return True
        if line.ok:
            self._read.add(line.url)
            self._waiting.pop(line.url, None)
        if line.duplicate_of and line.duplicate_of not in self._read:
            self._waiting.setdefault(line.duplicate_of, line)
        return not line.duplicate_of

    def stand_ins(self) -> list[ResultLine]:
        """At the end: a copy for each original that never came."""
        return list(self._waiting.values())

    def apply(self, lines: Iterable[ResultLine]) -> Iterator[ResultLine]:
        """For a job's lines from first to last."""
        yield from filter(self.passes, lines)
        yield from self.stand_ins()

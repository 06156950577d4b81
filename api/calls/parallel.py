"""The calls of one request that asks for several pages."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lacewing.problems import Problem

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_MOST_SIDE_BY_SIDE = 16


def side_by_side(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome | Problem]:
    """What `work` returns for each item, in order, or the problem that it raised."""

    def outcome(item: Item) -> Outcome | Problem:
        try:
            return work(item)
        except Problem as problem:
            return problem

    with ThreadPoolExecutor(_MOST_SIDE_BY_SIDE) as threads:
        return list(threads.map(outcome, items))

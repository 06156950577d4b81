"""The places at which one page's reading may give way to another's."""

from collections.abc import Callable
from contextvars import ContextVar

# Set by a caller who reads several pages side by side. It returns at this page's next turn.
give_way: ContextVar[Callable[[], object] | None] = ContextVar("give_way", default=None)


def end_stage() -> None:
    if switch := give_way.get():
        switch()

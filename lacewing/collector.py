"""How often Python's cycle collector runs."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

# Requests and pages leave few cycles, so collecting every 700 objects is wasted work.
_OBJECTS = 20_000
# Imports make fewer than this, and none of them is garbage.
_OBJECTS_AT_START = 400_000


def collect_seldom() -> None:
    gc.set_threshold(_OBJECTS_AT_START)
    gc.callbacks.append(_end_start_up)
    os.register_at_fork(after_in_child=_end_start_up)
    # The collection on the way out frees nothing that the exit does not.
    atexit.register(gc.freeze)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For reading. Blocks form no cycles, so the collector would only waste time on them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _end_start_up(*_: object) -> None:
    if _end_start_up in gc.callbacks:
        gc.callbacks.remove(_end_start_up)
        gc.set_threshold(_OBJECTS)

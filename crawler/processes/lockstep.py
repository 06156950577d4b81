"""Reading several pages side by side, a stage at a time.

The code of one stage fits in the processor's caches, and that of all does not. So small pages take
a quarter less time if each stage is run for all of them before the next. Another page
runs at each `end_stage`, so no lock or shared buffer may be held across one.
"""

from collections import deque
from collections.abc import Callable, Generator
from typing import Any

from greenlet import getcurrent, greenlet

from crawler.processes.child import attempt
from lacewing.collector import collector_paused
from lacewing.reading.stages import give_way

Task = Callable[[], Any]


def in_lockstep(tasks: list[Task], outcomes: list[Any]) -> Generator[None, None, None]:
    """Yields before each stage of each task. `outcomes` is given what `attempt` says of each."""
    outcomes[:] = [None] * len(tasks)
    driver = getcurrent()

    def run(place: int) -> None:
        give_way.set(driver.switch)
        outcomes[place] = attempt(tasks[place])

    turns = deque((greenlet(run), place) for place in range(len(tasks)))
    with collector_paused():
        try:
            while turns:
                yield
                reader, place = turn = turns.popleft()
                reader.switch(place)
                if not reader.dead:
                    turns.append(turn)
        finally:
            for reader, _ in turns:
                reader.throw()

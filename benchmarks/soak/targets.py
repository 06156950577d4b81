"""The sites that the soak works on, and the receiver of its webhooks."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import Any

from benchmarks.scripted_site import scripted_site
from benchmarks.soak.unstable import UnstableSite
from tests.harness.jobs import grow_tree
from tests.harness.site import Hit, Reply, Site, article

TREE_PAGES = 21
SLOW_SECONDS = 1.5
_FLAKY_SHARE = 0.15
_REFUSED_EVENTS_SHARE = 0.02


class Targets:
    """`slow`, `flaky` and `steady` each hold a tree from /p/0. That of `endless` has no end.

    `unstable` has one too, and is down for each of its users at other times.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._asked: set[str] = set()
        self._edits = count(1)
        # For each job or monitor, the events that were accepted, by id and in order of arrival.
        self.events: dict[str, dict[str, Any]] = defaultdict(dict)
        self.steady, self.slow, self.flaky, self.endless, self.receiver = (Site() for _ in range(5))
        self.scripted, self.unstable = scripted_site(), UnstableSite(seed, TREE_PAGES)
        grow_tree(self.steady, TREE_PAGES, delay=0.1)
        grow_tree(self.slow, TREE_PAGES, delay=SLOW_SECONDS)
        grow_tree(self.endless, 10**12, delay=0.1)
        grow_tree(self.flaky, TREE_PAGES, delay=0.1)
        self._healthy_page = self.flaky.pages["*"]
        self.flaky["*"] = self._flaky_page
        self.endless["/drip"] = lambda hit: Reply(_drip())
        self.steady["/price"] = lambda hit: article(f"The price is {next(self._edits) // 2} coins")
        self.receiver["/"] = self._receive

    def close(self) -> None:
        for site in (
            self.steady,
            self.slow,
            self.flaky,
            self.endless,
            self.receiver,
            self.scripted,
            self.unstable,
        ):
            site.stop()

    def _flaky_page(self, hit: Hit) -> Any:
        """A page never fails twice running to one user, so a retry always gets it."""
        if not self._fails_once(f"{hit.path} {hit.headers['X-Asker']}", _FLAKY_SHARE):
            return self._healthy_page(hit)
        if len(self._asked) % 2:
            raise ConnectionAbortedError
        return Reply("Try again.", status=502)

    def _receive(self, hit: Hit) -> Reply:
        event = json.loads(hit.body)
        if self._fails_once(event["event_id"], _REFUSED_EVENTS_SHARE):
            return Reply(status=500)
        self.events[event.get("job_id") or event["monitor_id"]][event["event_id"]] = event
        return Reply("ok")

    def _fails_once(self, name: str, share: float) -> bool:
        is_first = name not in self._asked
        self._asked.add(name)
        return is_first and Random(f"{self._seed} {name}").random() < share


def _drip() -> Iterator[bytes]:
    while True:
        yield b"<p>There is more to come.</p>"
        time.sleep(0.2)

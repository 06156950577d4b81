"""A site that goes down at seeded moments, in each of the ways that sites do."""

import math
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle
from random import Random
from typing import Any

from tests.harness.jobs import grow_tree
from tests.harness.site import Hit, Site, article
from tests.harness.troubles import TROUBLES

MAX_OUTAGE_SECONDS = 12
MONITOR = "monitor"
# These last until the user has seen its crawl give up.
_LASTING_SHARE = 0.25
# By then a crawl's seed has been committed. An error page in its place could not be known.
_FIRST_PAGES = 6
_SOFT_404 = article("Sivua ei löytynyt", "/p/0", text="Etsimääsi sivua ei ole.")


def has_dead_link(asker: str) -> bool:
    return asker.isdigit() and int(asker) % 3 == 0


@dataclass
class _Outage:
    trouble: str
    # It begins once so many different pages have been asked for.
    after: int
    seconds: float
    asked: set[str] = field(default_factory=set)
    ends: float | None = None


class UnstableSite(Site):  # type: ignore[misc]
    """Each `X-Asker` meets one outage, and a monitor one after another."""

    def __init__(self, seed: int, pages: int) -> None:
        super().__init__()
        self.outages: Counter[str] = Counter()
        self._random, self._size = Random(seed), pages
        self._troubles = cycle(self._random.sample(list(TROUBLES), len(TROUBLES)))
        self._by_asker: dict[str, _Outage] = {}
        self._lock = threading.Lock()
        grow_tree(self, pages, delay=0.1)
        self._healthy_page, self["*"] = self.pages["*"], self._answer

    def trouble_of(self, asker: str) -> str | None:
        return self._by_asker[asker].trouble if asker in self._by_asker else None

    def recover(self, asker: str) -> None:
        self._by_asker[asker].ends = time.monotonic()

    def _answer(self, hit: Hit) -> Any:
        asker = hit.headers["X-Asker"] or ""
        with self._lock:
            trouble = self._trouble_now(asker, hit.path)
        if trouble:
            return TROUBLES[trouble](hit)
        if not (page := self._healthy_page(hit)):
            return _SOFT_404
        if hit.path == "/p/2" and has_dead_link(asker):
            page.body = page.body.replace("<ul>", '<ul><li><a href="/p/gone">Gone</a></li>')
        return page

    def _trouble_now(self, asker: str, path: str) -> str | None:
        outage, now = self._by_asker.get(asker), time.monotonic()
        if not outage or (asker == MONITOR and now > (outage.ends or math.inf)):
            is_lasting = asker != MONITOR and self._random.random() < _LASTING_SHARE
            outage = self._by_asker[asker] = _Outage(
                trouble=next(self._troubles),
                after=self._random.randrange(_FIRST_PAGES, self._size - 1),
                seconds=math.inf if is_lasting else self._random.uniform(0.5, 6),
            )
        if path.removeprefix("/p/").isdigit():
            outage.asked.add(path)
        if outage.ends is None and len(outage.asked) > outage.after:
            outage.ends = now + outage.seconds
            self.outages[outage.trouble] += 1
        return outage.trouble if now < (outage.ends or 0) else None

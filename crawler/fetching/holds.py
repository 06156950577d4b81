"""Why a job stands still: a host has asked us to wait."""

import math
from collections.abc import Iterable
from typing import NamedTuple

# A shorter wait looks like no standstill, and needs no explaining.
NOTICEABLE_SECONDS = 2
MOST_WARNINGS = 3


class Hold(NamedTuple):
    host: str
    # Seconds until a Retry-After, or our own pause after a 429, is over.
    paused: float
    crawl_delay: float

    @property
    def seconds(self) -> float:
        return max(self.paused, self.crawl_delay)

    @property
    def code(self) -> str:
        return "host-paused" if self.paused > self.crawl_delay else "crawl-delay"

    @property
    def warning(self) -> str:
        reason = {
            "host-paused": f"asked us to slow down. It is due again in {math.ceil(self.paused)} s",
            "crawl-delay": f"allows one request every {self.crawl_delay:g} s, by its robots.txt",
        }[self.code]
        return f"{self.code}: {self.host} {reason}."


def worth_telling(holds: Iterable[Hold]) -> list[Hold]:
    """The longest few."""
    noticeable = [hold for hold in holds if hold.seconds >= NOTICEABLE_SECONDS]
    return sorted(noticeable, key=lambda hold: -hold.seconds)[:MOST_WARNINGS]

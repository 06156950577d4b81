"""Slowing down for a host whose answers get slower or start failing, and recovering afterwards."""

import time
from collections import OrderedDict, deque
from dataclasses import dataclass, field
from statistics import median_low

# A slowdown ends by itself when no answer has renewed it for this long.
MEMORY_SECONDS = 30
MAX_SECONDS_FOR_LATENCY = 10
# Lower, since a site may have many pages that always fail.
MAX_SECONDS_FOR_FAILURES = 2
MAX_HOSTS = 5000
# Answers are slow once they take twice as long as usual, and this much on top.
_SLACK_SECONDS = 0.2
# How far an answer moves what is usual. A host that stays slow is in the end taken to be so.
_WEIGHT = 0.01
_WEIGHT_WHEN_SLOW = 0.002
_WINDOW = 5


@dataclass(slots=True)
class _Health:
    latencies: deque[float] = field(default_factory=lambda: deque(maxlen=_WINDOW))
    failures: deque[bool] = field(default_factory=lambda: deque(maxlen=_WINDOW))
    samples: int = 0
    usual_latency: float = 0.0
    latency_gap: float = 0.0
    failure_gap: float = 0.0
    heard_at: float = 0.0

    def note_latency(self, seconds: float) -> None:
        """As in Scrapy's AutoThrottle, a slow host gets about one request at a time."""
        self.latencies.append(seconds)
        # A median, so that one slow page changes nothing.
        recent = median_low(self.latencies)
        self.samples += 1
        if self.samples <= _WINDOW:
            self.usual_latency = recent
        is_slow = recent > 2 * self.usual_latency + _SLACK_SECONDS
        weight = _WEIGHT_WHEN_SLOW if is_slow else max(1 / self.samples, _WEIGHT)
        self.usual_latency += weight * (recent - self.usual_latency)
        self.latency_gap = min(recent, MAX_SECONDS_FOR_LATENCY) if is_slow else 0

    def note_outcome(self, has_failed: bool, interval: float) -> None:
        self.failures.append(has_failed)
        if not has_failed:
            # A long gap shrinks fast. A short one is near what the host can bear.
            gap = self.failure_gap * min(0.9, 0.5 ** (self.failure_gap / 2))
            self.failure_gap = gap if gap > interval else 0
        elif sum(self.failures) > 1:
            most = max(MAX_SECONDS_FOR_FAILURES, 2 * interval)
            self.failure_gap = min(2 * max(self.failure_gap, interval), most)


class Throttle:
    def __init__(self) -> None:
        self._hosts: OrderedDict[str, _Health] = OrderedDict()

    def note(self, host: str, interval: float, status: int | None, latency: float) -> float | None:
        """The seconds to keep between the host's requests now, or None if it still needs none.

        `interval` is its usual pace, and `status` is None for a request that got no answer.
        """
        health, now = self._health(host), time.monotonic()
        if now - health.heard_at > MEMORY_SECONDS + interval:
            health.failures.clear()
            health.failure_gap = 0
        was_slowed, health.heard_at = health.latency_gap or health.failure_gap, now
        health.note_outcome(status is None or status in (408, 429) or 500 <= status < 600, interval)
        # Errors and redirects come quickly even from a host that is struggling.
        if status and 200 <= status < 300:
            health.note_latency(latency)
        gap = max(health.latency_gap, health.failure_gap)
        return gap if gap or was_slowed else None

    def _health(self, host: str) -> _Health:
        if host not in self._hosts:
            self._hosts[host] = _Health()
            if len(self._hosts) > MAX_HOSTS:
                self._hosts.popitem(last=False)
        self._hosts.move_to_end(host)
        return self._hosts[host]

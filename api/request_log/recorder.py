"""Writes finished requests to the request log, the metrics and the process's log, in batches."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Sequence

from redis import Redis, RedisError

from api.request_log.entries import FinishedRequest, entry_of
from api.request_log.storage import RequestLog
from lacewing.request_log import RequestTrace
from worker import logs, metrics

# The longest that a request waits to be written, and so all that a crash can lose.
FLUSH_SECONDS = 0.05

logger = logging.getLogger("api.requests")


class Recorder:
    """Collects finished requests, and writes them together after `FLUSH_SECONDS`."""

    def __init__(self, client: Redis, log: RequestLog, secrets: Sequence[str]) -> None:
        self._client = client
        self._log = log
        self._secrets = secrets
        self._waiting: list[FinishedRequest] = []
        self._adding = threading.Lock()
        self._writing = threading.Lock()

    def add(self, finished: FinishedRequest) -> None:
        with self._adding:
            self._waiting.append(finished)
            is_first = len(self._waiting) == 1
        if is_first:
            timer = threading.Timer(FLUSH_SECONDS, self.flush)
            # A process that stops waits for its last batch.
            timer.daemon = False
            timer.start()

    def flush(self) -> None:
        """Once this returns, all that was added before can be read back."""
        with self._writing:
            with self._adding:
                requests, self._waiting = self._waiting, []
            try:
                self._write(requests)
            except RedisError as error:
                logger.debug("%d requests are only in this log: %s", len(requests), error)

    def catch_up(self) -> None:
        """`flush`, and give the other API processes the time to do the same."""
        time.sleep(2 * FLUSH_SECONDS)
        self.flush()

    def _write(self, requests: list[FinishedRequest]) -> None:
        counts: dict[str, float] = defaultdict(float)
        by_account: dict[str, list[RequestTrace]] = defaultdict(list)
        for finished in requests:
            _count(finished, counts)
            try:
                entry = entry_of(finished, self._secrets)
            except Exception:  # One odd request must not take other accounts' entries with it.
                logger.exception("Request %s could not be logged", finished.id)
                continue
            _say(finished, entry)
            # Prometheus would push an account's own requests out.
            if finished.caller and finished.route != "/metrics":
                by_account[finished.caller.account].append(entry)
        with self._client.pipeline(transaction=False) as pipeline:
            metrics.add(pipeline, counts)
            for account, entries in by_account.items():
                self._log.append(pipeline, account, entries)
            pipeline.execute()


def _count(finished: FinishedRequest, counts: dict[str, float]) -> None:
    for series, count in metrics.request(finished.route, finished.status, finished.seconds).items():
        counts[series] += count
    for problem in finished.failures:
        counts[metrics.error("request", problem.code.wire_name)] += 1
    for trace in finished.traces:
        if trace.strategy:
            counts[metrics.page("request", trace.strategy)] += 1


def _say(finished: FinishedRequest, entry: RequestTrace) -> None:
    is_plain_read = entry.method in ("GET", "HEAD", "OPTIONS") and not (entry.stages or entry.code)
    level = logging.DEBUG if is_plain_read else logging.INFO
    if logger.isEnabledFor(level):
        about = logs.fields(
            request_id=finished.id,
            account=finished.caller and finished.caller.account,
            key_id=entry.key_id,
            address=finished.address,
            url=entry.url,
            code=entry.code,
            duration_ms=entry.duration_ms,
            credits=entry.credits or None,
        )
        logger.log(level, "%s %s %d", entry.method, entry.path, finished.status, extra=about)

"""The log in Redis. A request's id begins with its time, so ids order, find and expire entries.

lw:account:ID:requests  sorted set, all of one score: a request's id followed by its entry's JSON
"""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import orjson
from redis import Redis
from ulid import ULID

from lacewing.problems import Code, Problem
from lacewing.request_log import RequestTrace

ID_LENGTH = 26
_ENTRIES_AT_ONCE = 500


def first_id_at(moment: float) -> str:
    milliseconds = min(max(0, int(moment * 1000)), 2**48 - 1)
    return str(ULID(milliseconds.to_bytes(6) + bytes(10)))


class RequestLog:
    def __init__(self, client: Redis, retention: float, most: int) -> None:
        self._client = client
        self._retention = retention
        self._most = most

    def append(self, pipeline: Redis, account: str, entries: Sequence[RequestTrace]) -> None:
        key = _key(account)
        pipeline.zadd(key, {entry.id.encode() + orjson.dumps(entry): 0 for entry in entries})
        pipeline.zremrangebylex(key, "-", f"({self._oldest_id()}")
        pipeline.zremrangebyrank(key, 0, -self._most - 1)
        pipeline.expire(key, int(self._retention) + 1)

    def find(self, account: str, request_id: str) -> dict[str, Any] | None:
        self.check_is_kept(account, request_id)
        return next(self._between(account, request_id, f"({request_id}~"), None)

    def newest(self, account: str, since: str, before: str | None) -> Iterator[dict[str, Any]]:
        """From the id before `before` back to the id `since`."""
        return self._between(account, max(since, self._oldest_id()), f"({before or '~'}")

    def check_is_kept(self, account: str, request_id: str) -> None:
        if request_id < self._oldest_id():
            detail = f"The log reaches back {self._retention / 86_400:g} days, and that is older."
            hint = "Start from the first page, or raise LACEWING_RETENTION."
            raise Problem(Code.BEYOND_RETENTION, detail, hint=hint)
        last_of_a_full_log: Any = self._client.zrange(_key(account), -self._most, -self._most)
        if last_of_a_full_log and request_id.encode() < last_of_a_full_log[0][:ID_LENGTH]:
            detail = f"The log keeps an account's last {self._most:,} requests, and that is older."
            hint = "Start from the first page, or raise LACEWING_REQUEST_LOG_ENTRIES."
            raise Problem(Code.BEYOND_RETENTION, detail, hint=hint)

    def _between(self, account: str, oldest: str, bound: str) -> Iterator[dict[str, Any]]:
        while True:
            rows: Any = self._client.zrevrangebylex(
                _key(account), bound, f"[{oldest}", 0, _ENTRIES_AT_ONCE
            )
            yield from (orjson.loads(row[ID_LENGTH:]) for row in rows)
            if len(rows) < _ENTRIES_AT_ONCE:
                return
            bound = f"({rows[-1][:ID_LENGTH].decode()}"

    def _oldest_id(self) -> str:
        return first_id_at(time.time() - self._retention)


def _key(account: str) -> str:
    return f"lw:account:{account}:requests"

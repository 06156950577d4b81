"""What a server at rest must no longer hold."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from tests.harness.stack import Stack, is_running

# What accounts and the server itself keep for good. Any other key must expire.
_LASTING_KEY = re.compile(
    r"lw:(format|clock|metrics|workers|jobs:unswept|accounts?|keys?|requests|cache)(:.*)?"
    r"|rq:(queues|workers(:.*)?|failed:.*)"
    # Jobs that a killed worker had just taken. RQ's maintenance removes them, many minutes later.
    r"|rq:queue:\w+:intermediate"
)
# Caches fill, and code that was not needed at the start is loaded.
_MOST_GROWTH_MB = {"supervisor": 10, "redis": 20, "api": 60, "worker": 120}


class Leaks:
    def __init__(self, stack: Stack, temporary: Path) -> None:
        self._stack = stack
        self._temporary = temporary
        self._supervisor = psutil.Process(stack.process.pid)
        self._files_before = self._supervisor.num_fds()
        self.memory_before = self.memory_mb()
        self.processes_seen: set[psutil.Process] = set()

    def look(self) -> None:
        self.processes_seen.update(self._stack.processes())

    def memory_mb(self) -> dict[str, int]:
        """What each of the server's own processes has resident."""
        pids = self._stack.pids() | {"supervisor": self._supervisor.pid}
        return {name: psutil.Process(pid).memory_info().rss >> 20 for name, pid in pids.items()}

    def at_rest(self) -> Iterator[str]:
        """Once every job and monitor has been deleted."""
        yield from self._processes(self.processes_seen - set(self._stack.processes()))
        yield from self._keys()
        for name, now in self.memory_mb().items():
            if now - self.memory_before[name] > _MOST_GROWTH_MB[name.partition("-")[0]]:
                yield f"{name} grew from {self.memory_before[name]} to {now} MB."
        if (more := self._supervisor.num_fds() - self._files_before) > 0:
            yield f"The supervisor has {more} more files open."
        if files := [
            path for path in (self._stack.data_dir / "store").rglob("*") if path.is_file()
        ]:
            yield f"{len(files)} files are left in the store, such as {files[0]}."

    def after_stop(self) -> Iterator[str]:
        yield from self._processes(self.processes_seen)
        if left := sorted(path.name for path in self._temporary.iterdir()):
            yield f"{len(left)} temporary files are left, such as {left[0]}."

    def _keys(self) -> Iterator[str]:
        redis = self._stack.redis()
        # After a kill in the middle of RQ's cleanup, its lock would hold up the next for 5 minutes.
        for lock in redis.scan_iter("rq:clean_started_registry:*"):
            redis.expire(lock, 5, lt=True)
        for key in map(bytes.decode, redis.scan_iter()):
            if redis.ttl(key) == -1 and not _LASTING_KEY.fullmatch(key):
                yield f"The Redis key {key} is left for good."

    @staticmethod
    def _processes(unwanted: set[psutil.Process]) -> Iterator[str]:
        for process in filter(is_running, unwanted):
            with suppress(psutil.Error):
                yield f"Process {process.pid} ({process.name()}) is left."

"""One soak: start the users, kill, let the server catch up, and gather the faults."""

import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import psutil

from benchmarks.rendering_soak import kill_browser
from benchmarks.soak.leaks import Leaks
from benchmarks.soak.targets import Targets
from benchmarks.soak.unstable import MAX_OUTAGE_SECONDS
from benchmarks.soak.users import ADMIN_SECRET, JobUser, MonitorUser, OutageUser, ScrapeUser, User
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until

VICTIMS = ("worker-1", "worker-2", "api", "redis", "browser")
_SETTINGS = {
    "LACEWING_ADMIN_SECRET": ADMIN_SECRET,
    "LACEWING_WEBHOOK_NETWORKS": "127.0.0.1/32",
    "LACEWING_MONITOR_MIN_INTERVAL": "1",
    "LACEWING_MAX_OUTAGE": str(MAX_OUTAGE_SECONDS),
}
# Monitors come first, so that they are paused before the wait for the jobs.
_USERS = (MonitorUser, JobUser, OutageUser, ScrapeUser, ScrapeUser)
_STEP_SECONDS = 0.5
_VICTIM_SECONDS = 150
_CATCH_UP_SECONDS = 150
# Leases and the sweep of a deleted job take their time.
_TIDY_SECONDS = 90


@dataclass
class Report:
    figures: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    log: str = ""


def soak(kills: int, seed: int, gap: float, calm: float = 0) -> Report:
    """`seed` fixes the kills and the work. Where in the work a kill lands is left to chance.

    The work goes on for `calm` seconds after the last kill, so that a leak of memory can show.
    """
    report = Report()
    with ExitStack() as cleanup:
        temporary = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        targets = cleanup.enter_context(closing(Targets(seed)))
        stack = cleanup.enter_context(closing(Stack(_SETTINGS | {"TMPDIR": temporary}, workers=2)))
        users = [kind(stack, targets, seed + number) for number, kind in enumerate(_USERS)]
        for user in users:
            cleanup.callback(user.close)
        leaks = Leaks(stack, temporary)
        with _in_use_by(users):
            _kill(stack, leaks, report, _schedule(kills, seed, gap))
            time.sleep(calm)
        _catch_up(stack, users, report)
        _delete_everything(users)
        leaks.look()
        report.faults += _lasting(leaks.at_rest)
        report.figures["Server's memory before (RSS, MB)"] = sum(leaks.memory_before.values())
        report.figures["Server's memory after"] = sum(leaks.memory_mb().values())
        report.figures["Processes seen"] = len(leaks.processes_seen)
        stack.stop()
        report.faults += _lasting(leaks.after_stop)
        report.log = stack.log()
    return report


def _schedule(kills: int, seed: int, gap: float) -> Iterator[tuple[float, str]]:
    """The pause before each kill, and its victim. Each round kills each victim once."""
    random, victims = Random(seed), list[str]()
    for _ in range(kills):
        victims = victims or random.sample(VICTIMS, len(VICTIMS))
        yield random.uniform(0, 2 * gap), victims.pop()


@contextmanager
def _in_use_by(users: list[User]) -> Iterator[None]:
    done = threading.Event()

    def keep_using(user: User) -> None:
        while not done.wait(_STEP_SECONDS):
            user.step()

    with ThreadPoolExecutor(len(users)) as threads:
        using = threads.map(keep_using, users)
        try:
            yield
        finally:
            done.set()
        list(using)


def _kill(
    stack: Stack, leaks: Leaks, report: Report, schedule: Iterable[tuple[float, str]]
) -> None:
    started = time.monotonic()
    killed: set[int] = set()

    def strike(victim: str) -> bool:
        """False while the victim has not come back from its last death."""
        leaks.look()
        if victim == "browser":
            return kill_browser(stack) > 0
        if (pid := stack.pids()[victim]) in killed:
            return False
        psutil.Process(pid).kill()
        killed.add(pid)
        return True

    for pause, victim in schedule:
        time.sleep(pause)
        wait_until(lambda victim=victim: strike(victim), _VICTIM_SECONDS, interval=0.3)
        report.figures[f"Kills: {victim.partition('-')[0]}"] += 1
    report.figures["Seconds of kills"] = round(time.monotonic() - started)
    wait_until(lambda: not killed & set(stack.pids().values()))


def _catch_up(stack: Stack, users: list[User], report: Report) -> None:
    started = time.monotonic()
    stack.wait_until_healthy()
    # Whatever is still unserved then is named among the faults.
    with suppress(AssertionError):
        wait_until(lambda: all(user.is_served() for user in users), _CATCH_UP_SECONDS, 0.5)
    report.figures["Seconds to catch up"] = round(time.monotonic() - started)
    for user in users:
        report.faults += user.faults()
        report.figures.update(user.figures)
    if (deaths := stack.log().count("; restarting it")) != (expected := _supervised_kills(report)):
        report.faults.append(f"{deaths} processes died, and only {expected} were killed.")


def _supervised_kills(report: Report) -> int:
    return sum(report.figures[f"Kills: {name}"] for name in ("worker", "api", "redis"))


def _delete_everything(users: list[User]) -> None:
    for user in users:
        for path in user.made:
            user.call("DELETE", path, params={} if "monitor" in path else {"purge": True})


def _lasting(find_faults: Callable[[], Iterable[str]]) -> list[str]:
    with suppress(AssertionError):
        wait_until(lambda: not list(find_faults()), _TIDY_SECONDS, interval=0.5)
    return list(find_faults())

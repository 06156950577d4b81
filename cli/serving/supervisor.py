"""Keeps child processes running, and leaves none behind."""

import faulthandler
import gc
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cli import terminal
from crawler.processes.fork_server import FORKS
from lacewing.options.declare import option
from lacewing.problems import Code, Problem
from lacewing.settings import Settings

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
STOP_GRACE = 6.0
FIRST_BACK_OFF, LONGEST_BACK_OFF = 0.1, 10.0
# A child that lived this long is not in a crash loop.
STEADY_AFTER = 10.0
WATCH_SECONDS = 0.1

_CONTEXT = multiprocessing.get_context("fork") if FORKS else multiprocessing.get_context("spawn")

# Leads a child's process group, and reads a pipe that only the supervisor holds open.
# However the supervisor dies, the read ends and the whole group goes with it.
_WARDEN = ("/bin/sh", "-c", "read _; kill -s KILL 0")


class Stopped(Exception):
    """A signal asked the supervisor to stop."""


@dataclass(frozen=True, kw_only=True)
class WatchdogSettings(Settings):
    stuck_after: float = option(
        30.0, "Replace a worker whose event loop stands still this long.", duration=True, least=2
    )


class Watchdog:
    """A target that is given a function to call every second, and is stuck once it stops."""

    def __init__(self, target: Callable[[Callable[[], None]], object]) -> None:
        self._target = target
        self.limit = WatchdogSettings.from_environment().stuck_after
        # Shared with the child. It is negative until the child's first call.
        self._silence = _CONTEXT.RawValue("d", -1)

    def __call__(self) -> None:
        faulthandler.register(signal.SIGUSR1)
        self._target(self._feed)

    def _feed(self) -> None:
        self._silence.value = 0

    def reset(self) -> None:
        self._silence.value = -1

    def has_expired(self) -> bool:
        """It counts the supervisor's rounds, so a pause of the whole machine is no one's fault."""
        if self._silence.value >= 0:
            self._silence.value += WATCH_SECONDS
        return bool(self._silence.value > self.limit)


class Child:
    """One supervised process, in a process group of its own with whatever it starts.

    What is killed cannot clean up, so its temporary files go in a folder that we empty.
    """

    def __init__(
        self, name: str, target: Callable[[], object], held: Sequence[int], temporary: Path
    ) -> None:
        self.name = name
        self._target = target
        self._held = held
        self._temporary = temporary
        self._back_off = FIRST_BACK_OFF
        self._restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        if isinstance(self._target, Watchdog):
            self._target.reset()
        self._warden = subprocess.Popen(
            _WARDEN, stdin=subprocess.PIPE, process_group=0, pass_fds=self._held
        )
        assert self._warden.stdin
        os.register_at_fork(after_in_child=self._warden.stdin.close)
        self._temporary.mkdir(exist_ok=True)
        self._process = _CONTEXT.Process(
            target=_enter, args=(self._target, self._warden.pid, str(self._temporary))
        )
        # Held back until the child has dropped our handlers, so that it cannot miss one.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        self._started_at = time.monotonic()
        self._restart_at = None
        terminal.say(f"Started {self.name} (pid {self._process.pid}).")

    @property
    def ending(self) -> str | None:
        """How the process ended, or None while it runs."""
        code = self._process.exitcode
        if code is None:
            return None
        return f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"

    def revive_if_dead(self) -> None:
        now = time.monotonic()
        if self._restart_at is not None:
            if now >= self._restart_at:
                self._start()
        elif ending := self.ending:
            self.kill()
            steady = now - self._started_at > STEADY_AFTER
            self._back_off = FIRST_BACK_OFF if steady else min(self._back_off * 2, LONGEST_BACK_OFF)
            self._restart_at = now + self._back_off
            terminal.say(f"{self.name} {ending}; restarting it in {self._back_off:g} s.")
        elif isinstance(self._target, Watchdog) and self._target.has_expired():
            terminal.say(f"{self.name} has been stuck for {self._target.limit:g} s.")
            assert self._process.pid
            # This has it write where it is stuck, even from native code.
            os.kill(self._process.pid, signal.SIGUSR1)
            time.sleep(WATCH_SECONDS)
            self.kill()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        # Closing its pipe makes the warden kill what is left of the group.
        if self._warden.returncode is None:
            self._warden.communicate()
        shutil.rmtree(self._temporary, ignore_errors=True)


def _enter(target: Callable[[], object], group: int, temporary: str) -> None:
    os.environ["TMPDIR"] = tempfile.tempdir = temporary
    # Outside the terminal's group, Ctrl-C reaches the supervisor alone, which stops us in order.
    os.setpgid(0, group)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    gc.enable()
    try:
        target()
    except Problem as problem:
        terminal.report(problem)
        sys.exit(1)


class Supervisor:
    """Starts children in stages, and on leaving its `with` block stops the last stage first.

    It starts no thread, so that it can fork at any time. The `held` files, such as a lock, stay
    open for as long as any child lives.
    """

    def __init__(self, held: Sequence[int] = ()) -> None:
        self._held = held
        self._stages: list[list[Child]] = []
        self._signals_received = 0

    def __enter__(self) -> Self:
        # What is loaded from here on is for the children to keep, and we make little else.
        gc.disable()
        # The names are short, since Chromium puts a socket below them.
        self._temporary = Path(tempfile.mkdtemp(prefix="lw"))
        for number in STOP_SIGNALS:
            # Under nohup, a hang-up is meant to be ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._on_signal)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        for stage in reversed(self._stages):
            self._stop(stage)
        shutil.rmtree(self._temporary, ignore_errors=True)
        return kind is Stopped

    def start(self, targets: dict[str, Callable[[], object]]) -> None:
        # The collector writes to every object that it visits, which would unshare their memory.
        gc.freeze()
        stage: list[Child] = []
        self._stages.append(stage)
        for name, target in targets.items():
            temporary = self._temporary / str(len(self._children()))
            stage.append(Child(name, target, self._held, temporary))

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        """Wait for start-up. A child that dies this early would die again, so that is a failure."""
        while not is_ready():
            self._pause(0.02)
            for child in self._children():
                if ending := child.ending:
                    raise Problem(
                        Code.UNAVAILABLE,
                        f"{child.name} {ending} while starting.",
                        hint="Its own message, above, names the cause.",
                    )

    def watch(self) -> None:
        """Restart the children that die or get stuck, until a signal asks us to stop."""
        while True:
            self._pause(WATCH_SECONDS)
            for child in self._children():
                child.revive_if_dead()

    def _children(self) -> list[Child]:
        return [child for stage in self._stages for child in stage]

    def _pause(self, seconds: float) -> None:
        time.sleep(seconds)
        if self._signals_received:
            raise Stopped

    def _on_signal(self, *_: object) -> None:
        self._signals_received += 1

    def _stop(self, stage: list[Child]) -> None:
        for child in stage:
            child.ask_to_stop()
        deadline = time.monotonic() + STOP_GRACE
        # A second signal means that the user will not wait.
        while time.monotonic() < deadline and self._signals_received < 2:
            if all(child.ending for child in stage):
                break
            time.sleep(0.02)
        for child in stage:
            child.kill()

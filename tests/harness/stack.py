"""A real `lacewing serve`, with its Redis, API and workers, that a test can use and break."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest
import redis

from cli.serving.redis_server import private_url
from tests.harness.waiting import wait_until

LACEWING = [sys.executable, "-m", "cli"]
OPEN_TO_TEST_SITES = {
    "LACEWING_ALLOW_NETWORKS": "127.0.0.1/32",
    "LACEWING_HOST_RPS": "0",
    "LACEWING_HOST_CONCURRENCY": "32",
    "LACEWING_MAX_OUTAGE": "20",
}


def environment(settings):
    """Ours without the developer's own Lacewing settings, plus those of `settings` not None."""
    ours = {name: value for name, value in os.environ.items() if not name.startswith("LACEWING_")}
    ours["PYTHONPATH"] = str(Path(__file__).parents[2])
    return {name: str(value) for name, value in (ours | settings).items() if value is not None}


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Supervised:
    """A running `lacewing serve` or `lacewing worker`. Its children: redis, api, worker-1, ..."""

    def __init__(self, arguments, settings, log_path, under=()):
        self._log_path = log_path
        with log_path.open("w") as log:
            command = [*under, *LACEWING, *map(str, arguments)]
            self.process = subprocess.Popen(
                command, env=environment(settings), stdout=log, stderr=log, stdin=subprocess.DEVNULL
            )

    def log(self):
        return self._log_path.read_text(errors="replace")

    def wait_for(self, pattern):
        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.log())
            assert match or not ended, f"It ended with {self.process.returncode}:\n{self.log()}"
            return match

        try:
            return wait_until(found, timeout=90)
        except AssertionError:
            self.stop()
            print(self.log())
            raise

    def pids(self):
        """The latest pid of each child, by name."""
        started = re.findall(r"Started (\S+) \(pid (\d+)\)", self.log())
        return {name: int(pid) for name, pid in started}

    def processes(self):
        """The supervisor and all below it."""
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def kill(self, name):
        """`kill -9` a child, and wait until the supervisor has started another."""
        pid = self.pids()[name]
        psutil.Process(pid).kill()
        wait_until(lambda: self.pids()[name] != pid)

    @contextmanager
    def without(self, *names):
        """`kill -9` these children, and keep the supervisor from restarting them meanwhile."""
        supervisor = psutil.Process(self.process.pid)
        supervisor.suspend()
        try:
            for name in names:
                child = psutil.Process(self.pids()[name])
                child.kill()
                wait_until(lambda child=child: not is_running(child))
            yield
        finally:
            supervisor.resume()

    def crash(self):
        """`kill -9` the supervisor, and wait until its children have gone with it."""
        processes = self.processes()
        self.process.kill()
        self.process.wait()
        wait_until(lambda: not any(map(is_running, processes)))

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(45)
        self.process.kill()
        return self.process.wait()


class Stack(Supervised):
    """`env` goes over `OPEN_TO_TEST_SITES`; a value of None unsets. `client` has the base URL."""

    def __init__(self, env=None, workers=1, arguments=(), data_dir=None):
        self._cleanup, self._joined = ExitStack(), ExitStack()
        self._folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.data_dir = data_dir or self._folder / "data"
        self.env = OPEN_TO_TEST_SITES | (env or {})
        self.port = 0
        self._arguments = ["serve", "--data-dir", self.data_dir, "--workers", workers, *arguments]
        self._added_workers = 0
        self.start()
        self.client = self._cleanup.enter_context(
            httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        )

    def start(self):
        """Start on the same port and data folder, with `env` as it is now and an empty log."""
        super().__init__([*self._arguments, "--port", self.port], self.env, self._folder / "log")
        ready = self.wait_for(r"ready at (http://\S+:(\d+))\n")
        self.url, self.port = ready[1], int(ready[2])

    def restart(self):
        self.stop()
        self.start()

    def wait_until_healthy(self):
        def is_healthy():
            with suppress(httpx.TransportError):
                return self.client.get("/health").status_code == 200

        wait_until(is_healthy, timeout=60)

    @property
    def shared_env(self):
        """What another process needs in order to join this stack."""
        return {
            "LACEWING_REDIS_URL": private_url(self.data_dir),
            "LACEWING_STORE_URL": (self.data_dir / "store").as_uri(),
        } | self.env

    def redis(self):
        client = redis.Redis.from_url(self.shared_env["LACEWING_REDIS_URL"])
        return self._cleanup.enter_context(client)

    def add_worker(self, workers=1, env=None):
        """A `lacewing worker` on the same Redis and store."""
        self._added_workers += 1
        log_path = self._folder / f"worker-{self._added_workers}.log"
        worker = Supervised(
            ["worker", "--workers", workers], self.shared_env | (env or {}), log_path
        )
        self._joined.callback(worker.stop)
        worker.wait_for("Workers are running")
        return worker

    def add_api(self, env=None):
        """A second API, with no workers of its own, on the same Redis and store."""
        api = Stack(self.shared_env | (env or {}), workers=0)
        self._joined.callback(api.close)
        return api

    def close(self):
        # Those that joined stop first, while Redis is still there; the folder goes last.
        self._joined.close()
        self.stop()
        self._cleanup.close()


@pytest.fixture(scope="session")
def stack():
    """One stack for all tests that leave it as they found it."""
    shared = Stack()
    yield shared
    shared.close()


@pytest.fixture
def make_stack():
    """Takes the arguments of `Stack`. The log is shown if the test fails."""
    with ExitStack() as cleanup:

        def make(*args, **kwargs):
            made = Stack(*args, **kwargs)
            cleanup.callback(made.close)
            cleanup.callback(lambda: print(made.log()))
            return made

        yield make

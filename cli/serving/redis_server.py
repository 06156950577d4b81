"""The private Redis of `lacewing serve`, and the check of an outside one."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from cli import terminal
from cli.serving.redis_checks import check_server
from cli.serving.supervisor import Supervisor
from lacewing.problems import Code, Problem, invalid
from worker.data_format import check_format

# A socket's path may have 104 bytes on macOS and 108 on Linux.
_LONGEST_SOCKET_PATH = 100
_CONFIGURATION = {
    "port": "0",
    "unixsocketperm": "600",
    "appendonly": "yes",
    "appendfsync": "everysec",
    "save": "",
    "maxmemory-policy": "noeviction",
    "loglevel": "warning",
    # Or a backup with `redis-cli --rdb` waits 5 seconds for other replicas.
    "repl-diskless-sync-delay": "0",
}


def find_program() -> str:
    if program := shutil.which("redis-server") or shutil.which("valkey-server"):
        return program
    install = "brew install redis" if sys.platform == "darwin" else "sudo apt install redis-server"
    raise Problem(
        Code.NOT_CONFIGURED,
        "Neither redis-server nor valkey-server is on PATH.",
        hint=f"Run `{install}`, or set LACEWING_REDIS_URL to a Redis that is already running.",
    )


def private_url(data_dir: Path) -> str:
    """Where the private Redis of that data folder listens while its server runs."""
    return f"unix://{quote(str(_socket_in(data_dir).resolve()))}"


def shared_url(folder: Path) -> str:
    """The Redis of a server that is running: LACEWING_REDIS_URL, or that folder's private one."""
    if url := os.environ.get("LACEWING_REDIS_URL"):
        check_outside(url)
    elif not is_up(url := private_url(folder)):
        raise Problem(
            Code.NOT_CONFIGURED,
            "There is no Redis to join: LACEWING_REDIS_URL is not set, and no server uses"
            f" {folder}.",
            hint="While the server runs, give --data-dir its folder, or set its"
            " LACEWING_REDIS_URL.",
        )
    check_data(url)
    return url


def check_data(url: str) -> None:
    # A worker waits for a Redis that is still loading, and then checks for itself.
    with redis.Redis.from_url(url) as client, suppress(redis.BusyLoadingError):
        check_format(client)


class PrivateRedis:
    def __init__(self, data_dir: Path) -> None:
        self._program = find_program()
        self._socket = _socket_in(data_dir)
        self._socket.parent.mkdir(mode=0o700, exist_ok=True)
        self.close()
        if len(bytes(self._socket)) > _LONGEST_SOCKET_PATH:
            # Not in $TMPDIR, which can be as long.
            short = tempfile.mkdtemp(prefix="lacewing-", dir="/tmp")
            self._socket.symlink_to(Path(short, self._socket.name))
        self.url = private_url(data_dir)

    def start(self, supervisor: Supervisor) -> None:
        log = self._socket.with_name("redis.log")
        log.write_text("")
        supervisor.start(
            {"redis": partial(_become_redis, self._program, self._socket.resolve(), log)}
        )
        try:
            supervisor.wait_until(partial(is_up, self.url))
        except Problem:
            terminal.say("\n".join(log.read_text(errors="replace").splitlines()[-5:]))
            raise

    def close(self) -> None:
        """Remove the socket, be it ours or one that a crash left."""
        if self._socket.is_symlink():
            with suppress(OSError):
                self._socket.readlink().unlink(missing_ok=True)
                self._socket.readlink().parent.rmdir()
        self._socket.unlink(missing_ok=True)


def is_up(url: str) -> bool:
    try:
        with _client(url) as client:
            client.ping()
    except redis.RedisError:
        return False
    return True


def check_outside(url: str) -> None:
    try:
        with _client(url) as client:
            check_server(client)
    except ValueError:
        raise invalid(
            "LACEWING_REDIS_URL is not a Redis URL.",
            "Write it as redis://:PASSWORD@HOST:6379/0, rediss://... or unix:///PATH.",
        ) from None
    except redis.BusyLoadingError:
        pass
    except redis.RedisError as error:
        raise Problem(
            Code.UNAVAILABLE,
            f"The Redis in LACEWING_REDIS_URL cannot be used: {error}",
            hint="Check that it is running, and the URL's host, port and password.",
        ) from None


def _client(url: str) -> redis.Redis:
    return redis.Redis.from_url(url, socket_connect_timeout=5, retry=Retry(NoBackoff(), 0))


def _socket_in(data_dir: Path) -> Path:
    return data_dir / "redis" / "redis.sock"


def _become_redis(program: str, socket: Path, log: Path) -> None:
    os.chdir(log.parent)
    os.umask(0o077)
    settings = _CONFIGURATION | {"unixsocket": str(socket), "logfile": log.name}
    flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
    os.execv(program, [program, *flags])

"""A site and a client that take little of the CPU that is being measured: nginx and wrk."""

import re
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import cpu_seconds
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until

_NGINX = """
daemon off; master_process off; pid {home}/pid; error_log stderr crit;
events {{}}
http {{
    include /etc/nginx/mime.types;
    access_log off;
    server {{ listen 127.0.0.1:{port}; root {folder}; }}
}}
"""


@dataclass(frozen=True)
class Load:
    per_second: float
    # The 99th percentile, with its unit.
    slowest: str
    server_cpu_ms: float


def spare_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """The origin at which nginx serves that folder."""
    port = spare_port()
    with tempfile.TemporaryDirectory() as home:
        Path(home, "nginx.conf").write_text(_NGINX.format(home=home, port=port, folder=folder))
        with subprocess.Popen(["nginx", "-c", f"{home}/nginx.conf"]) as nginx:
            try:
                wait_until(Path(home, "pid").exists)
                yield f"http://127.0.0.1:{port}"
            finally:
                nginx.terminate()


def under_load(stack: Stack, path: str, seconds: int, connections: int, *flags: str) -> Load:
    """`flags` go to wrk. Every answer must be a success."""
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--latency", *flags]
    before = cpu_seconds(stack.process.pid)
    report = subprocess.check_output([*command, stack.url + path], text=True)
    spent = cpu_seconds(stack.process.pid) - before
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    count, rate, slowest = (
        re.findall(pattern, report)[0]
        for pattern in (r"(\d+) requests in", r"Requests/sec:\s+(\S+)", r"99%\s+(\S+)")
    )
    return Load(float(rate), slowest, 1000 * spent / int(count))

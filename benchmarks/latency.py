"""Time one small scrape through the API against doing it directly; also load, memory and start-up.

python -m benchmarks.latency    needs nginx and wrk
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles

import lacewing
from benchmarks.load import served, under_load
from benchmarks.measuring import memory_mb, print_table
from tests.harness.site import Site, article
from tests.harness.stack import LACEWING, Stack

PAGE = article("A small page", "/a", "/b", text="A sentence of ordinary length to read. " * 40)
CONNECTIONS = 32
WARM_UP = 20
# For wrk. Each URL differs, or requests in flight would share one fetch.
_NUMBERED_REQUESTS = """
local sent = 0
function request()
  sent = sent + 1
  return wrk.format("GET", wrk.path .. sent)
end
"""

Rows = list[list[str]]


def get(connection: HTTPConnection, path: str) -> tuple[int, bytes]:
    connection.request("GET", path)
    response = connection.getresponse()
    return response.status, response.read()


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def latency(stack: Stack, site: Site, count: int) -> Rows:
    to_site, to_api = (HTTPConnection("127.0.0.1", port) for port in (site.port, stack.port))

    def directly() -> None:
        lacewing.read(get(to_site, "/")[1], site.url())

    def through_api() -> None:
        status, body = get(to_api, f"/v1/scrape?url={site.url()}")
        assert status == 200, body

    pairs = [(milliseconds(directly), milliseconds(through_api)) for _ in range(WARM_UP + count)]
    direct, api = zip(*pairs[WARM_UP:], strict=True)
    return [
        ["Fetch and read directly, median", f"{median(direct):.1f} ms"],
        ["Through the API, median", f"{median(api):.1f} ms"],
        ["Through the API, 95th percentile", f"{quantiles(api, n=20)[-1]:.1f} ms"],
        ["Added by the API, median", f"{median(api) - median(direct):.1f} ms"],
    ]


def throughput(stack: Stack, seconds: int) -> Rows:
    with tempfile.TemporaryDirectory() as folder, served(Path(folder)) as origin:
        Path(folder, "page.html").write_text(PAGE)
        (script := Path(folder, "numbered.lua")).write_text(_NUMBERED_REQUESTS)
        path = f"/v1/scrape?url={origin}/page.html%3F"
        load = under_load(stack, path, seconds, CONNECTIONS, f"--script={script}")
    return [
        [f"Uncached scrapes at {CONNECTIONS} connections", f"{load.per_second:.0f} a second"],
        ["CPU a scrape, all of the server's processes", f"{load.server_cpu_ms:.1f} ms"],
    ]


def server_start(workers: int, runs: int) -> Rows:
    seconds, memory = [], []
    for _ in range(runs):
        start = time.perf_counter()
        with closing(Stack(workers=workers)) as stack:
            seconds.append(time.perf_counter() - start)
            # The server is ready with its first worker; the others must be counted too.
            time.sleep(2)
            memory.append(memory_mb(stack.process.pid))
    return [
        ["`lacewing serve` to ready, median", f"{median(seconds):.2f} s"],
        [f"Idle memory, {workers} workers, no browser (PSS)", f"{median(memory):.0f} MB"],
    ]


def command_start(runs: int) -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page.html")
        path.write_text(PAGE)
        command = [*LACEWING, "scrape", str(path)]
        times = [milliseconds(lambda: subprocess.check_output(command)) for _ in range(runs)]
    return [["`lacewing scrape FILE`, median", f"{median(times) / 1000:.2f} s"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=500, help="for the latency")
    parser.add_argument("--seconds", type=int, default=10, help="of load")
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--workers", type=int, default=2)
    given = parser.parse_args()
    rows = server_start(given.workers, given.starts) + command_start(given.starts)
    site = Site()
    site["*"] = PAGE
    with closing(Stack(workers=given.workers)) as stack:
        rows += latency(stack, site, given.requests) + throughput(stack, given.seconds)
        rows.append(["Memory after the load (PSS)", f"{memory_mb(stack.process.pid):.0f} MB"])
    site.stop()
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()

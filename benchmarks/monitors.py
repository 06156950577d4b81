"""What monitors cost: a site's first and unchanged checks, and a crowd of idle monitors.

python -m benchmarks.monitors site FOLDER    a copy of that folder of HTML, served by nginx
python -m benchmarks.monitors idle [COUNT]
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ulid import ULID

from benchmarks.load import served
from benchmarks.measuring import cpu_seconds, print_table
from tests.harness.site import Site, article
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until
from worker.monitors.records import monitor_key

_SETTINGS = {"LACEWING_MONITOR_MIN_INTERVAL": "1"}
_IDLE_SECONDS = 15
_INTERVAL = 2


@contextmanager
def served_copy(folder: Path) -> Iterator[tuple[Path, str]]:
    with tempfile.TemporaryDirectory() as home:
        root = Path(home, "site")
        shutil.copytree(folder, root, ignore_dangling_symlinks=True)
        with served(root) as origin:
            yield root, f"{origin}/index.html"


def create(stack: Stack, **options: Any) -> str:
    answer = stack.client.post("/v1/monitor", json=options).raise_for_status()
    return str(answer.headers["Location"])


def timed_check(stack: Stack, monitor: str) -> tuple[dict[str, Any], list[str]]:
    """The check, and its row of the table."""
    done = stack.client.get(monitor).json()["check_count"]
    started, cpu = time.monotonic(), cpu_seconds(stack.process.pid)
    stack.client.post(f"{monitor}/check")
    wait_until(lambda: stack.client.get(monitor).json()["check_count"] > done, 600, 0.1)
    seconds, cpu = time.monotonic() - started, cpu_seconds(stack.process.pid) - cpu
    check = stack.client.get(f"{monitor}/checks").json()["items"][0]
    return check, [check["status"], str(check["credits"]), f"{seconds:.2f}", f"{cpu:.2f}"]


def edit(root: Path) -> dict[str, list[str]]:
    """Edit a page, have it link to a new one, and delete another. Returns their paths."""
    edited, deleted = sorted(root.glob("*/*.html"), key=lambda page: page.stat().st_size)[-2:]
    added = edited.with_name("added.html")
    added.write_text(article("A new page"))
    note = '</h1><p>This page has been edited, and has <a href="added.html">a sequel</a>.</p>'
    edited.write_text(edited.read_text().replace("</h1>", note))
    deleted.unlink()
    pages = {"added": added, "removed": deleted, "modified": edited}
    return {change: [str(page.relative_to(root))] for change, page in pages.items()}


def measure_site(folder: Path, workers: int) -> None:
    with served_copy(folder) as (root, url), closing(Stack(_SETTINGS, workers)) as stack:
        monitor = create(stack, url=url, scope="site", paused=True)
        rows = [timed_check(stack, monitor)[1] for _ in range(4)]
        expected = edit(root)
        check, row = timed_check(stack, monitor)
        print_table(["Check", "Pages", "Seconds", "CPU seconds"], [*rows, row])
    found = {
        change: [page["url"].split("/", 3)[3] for page in check[change] or []]
        for change in expected
    }
    print(f"Reported {found}: {'right' if found == expected else f'WRONG, not {expected}'}")


def idle_cpu_share(stack: Stack) -> float:
    before = cpu_seconds(stack.process.pid)
    time.sleep(_IDLE_SECONDS)
    return (cpu_seconds(stack.process.pid) - before) / _IDLE_SECONDS


def longest_delay(stack: Stack, site: Site) -> float:
    """How late a frequent monitor's checks reach the site, the first included."""
    due = time.monotonic()
    monitor = create(stack, url=site.url("/due"), interval_seconds=_INTERVAL)
    wait_until(lambda: site.paths().count("/due") >= 10, 120)
    stack.client.delete(monitor)
    arrivals = [hit.at for hit in site.hits if hit.path == "/due"]
    due_times = [due, *(at + _INTERVAL for at in arrivals)]
    return float(max(at - due for at, due in zip(arrivals, due_times, strict=False)))


def multiply(stack: Stack, monitor: str, count: int) -> None:
    """Copies of a monitor that has its baseline, none due within the hour. Making each through
    the API and checking it once would take many minutes."""
    client = stack.redis()
    record = client.hgetall(monitor_key(monitor.rpartition("/")[2]))
    with client.pipeline(transaction=False) as pipeline:
        for number in range(count):
            copy = str(ULID())
            pipeline.hset(monitor_key(copy), mapping=record)
            pipeline.zadd("lw:monitors:due", {copy: time.time() + 3600 + number})
        pipeline.execute()


def measure_idle(count: int, workers: int) -> None:
    site = Site()
    site["*"] = article("A page")
    with closing(Stack(_SETTINGS, workers)) as stack:
        monitor = create(stack, url=site.url("/idle"), interval_seconds="1d")
        wait_until(lambda: stack.client.get(monitor).json()["check_count"], 60, 0.1)
        rows = [["CPU with one idle monitor", f"{idle_cpu_share(stack):.1%} of a core"]]
        multiply(stack, monitor, count - 1)
        rows.append([f"CPU with {count:,} idle", f"{idle_cpu_share(stack):.1%} of a core"])
        rows.append(["Longest delay of a due one", f"{longest_delay(stack, site):.2f} s"])
        rows.append(["Redis memory", stack.redis().info("memory")["used_memory_human"]])
    print_table(["Measure", "Value"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=2)
    measures = parser.add_subparsers(dest="measure", required=True)
    measures.add_parser("site").add_argument("folder", type=Path)
    measures.add_parser("idle").add_argument("count", type=int, nargs="?", default=10_000)
    arguments = parser.parse_args()
    if arguments.measure == "site":
        measure_site(arguments.folder, arguments.workers)
    else:
        measure_idle(arguments.count, arguments.workers)


if __name__ == "__main__":
    main()

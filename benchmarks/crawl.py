"""Time a crawl through the API and by `lacewing crawl`, beside the peers, with host limits lifted.

    python -m benchmarks.crawl --peers-venv ../peers

Every clock starts after the imports. The API's runs from the POST to the last result line read.
CPU time and memory count every process of ours; for `lacewing crawl` they include its start-up.
Sampling memory takes CPU from the crawl, so each contender's first run gives that figure alone.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from benchmarks.debian_sites import SITES, debian_site
from benchmarks.measuring import cpu_seconds, memory_samples, print_table
from cli.cores import usable_cores
from tests.harness.stack import LACEWING, OPEN_TO_TEST_SITES, Stack, environment

PEERS = ["crawlberg", "crawlee", "crawl4ai", "scrapy_trafilatura"]
# As many requests at once as the peers make.
SETTINGS = OPEN_TO_TEST_SITES | {"LACEWING_HOST_CONCURRENCY": "16"}

# Given a process, gathers samples of its memory.
Watch = Callable[[int], AbstractContextManager[list[float]]]


@dataclass(frozen=True)
class Run:
    pages: float
    pages_per_second: float
    cpu_ms_per_page: float
    peak_mb: float


def through_api(url: str, limit: int, mode: str, workers: int, watch: Watch) -> Run:
    stack = Stack(SETTINGS, workers=workers)
    try:
        pid = stack.process.pid
        cpu, start = cpu_seconds(pid), time.perf_counter()
        with watch(pid) as memory:
            job = stack.client.post("/v1/crawl", json={"url": url, "limit": limit, "mode": mode})
            path = f"/v1/crawl/{job.raise_for_status().json()['id']}"
            while stack.client.get(path).json()["status"] in ("queued", "running"):
                time.sleep(0.05)
            results = stack.client.get(f"{path}/results").raise_for_status()
            seconds, cpu = time.perf_counter() - start, cpu_seconds(pid) - cpu
    finally:
        stack.close()
    pages = _html_pages(results.content)
    return Run(pages, pages / seconds, 1000 * cpu / pages, max(memory))


def by_command(url: str, limit: int, mode: str, watch: Watch) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/pages.jsonl"
        flags = ["--limit", str(limit), "--mode", mode, "-o", output, "--json"]
        cpu = _cpu_of_ended_children()
        summary, peak_mb = _run([*LACEWING, "crawl", url, *flags], watch)
        cpu = _cpu_of_ended_children() - cpu
        pages = _html_pages(Path(output).read_bytes())
    return Run(pages, pages / summary["duration_seconds"], 1000 * cpu / pages, peak_mb)


def _html_pages(lines: bytes) -> int:
    """The peers count no others, though we also read a site's text files and PDFs."""
    pages = map(json.loads, lines.splitlines())
    return sum("html" in (page.get("content_type") or "") for page in pages)


def by_peer(command: list[str], watch: Watch) -> Run:
    figures, peak_mb = _run(command, watch)
    return Run(figures["pages"], figures["pages_per_s"], figures["cpu_ms_per_page"], peak_mb)


def _run(command: list[str], watch: Watch) -> tuple[dict[str, float], float]:
    """The JSON on the command's last line, and its peak memory."""
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdout=pipe, stderr=pipe, env=environment(SETTINGS))
    with watch(process.pid) as memory:
        output, errors = process.communicate()
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{errors.decode()}")
    return json.loads(output.splitlines()[-1]), max(memory)


def _cpu_of_ended_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def contenders(url: str, given: argparse.Namespace) -> dict[str, Callable[[Watch], Run]]:
    job = url, given.limit, given.mode
    runners: dict[str, Callable[[Watch], Run]] = {
        f"Lacewing API, {count} worker(s)": partial(through_api, *job, count)
        for count in given.workers
    }
    runners["lacewing crawl"] = partial(by_command, *job)
    for peer in given.peers if given.peers_venv else []:
        command = [given.peers_venv / "bin/python", given.peer_script, peer, url, given.limit]
        runners[peer] = partial(by_peer, list(map(str, command)))
    return runners


def compare(url: str, given: argparse.Namespace) -> None:
    runners = contenders(url, given)
    peaks = {name: runner(memory_samples).peak_mb for name, runner in runners.items()}
    runs: dict[str, list[Run]] = {name: [] for name in runners}
    # In turn, so that a change in the machine's load falls on all alike.
    for _ in range(given.runs):
        for name, runner in runners.items():
            runs[name].append(runner(lambda _: nullcontext([0.0])))
    speeds = {name: [run.pages_per_second for run in runs[name]] for name in runs}
    fastest = max((median(speeds[peer]) for peer in given.peers if peer in runs), default=0)
    rows = [
        [
            name,
            f"{median(run.pages for run in runs[name]):.0f}",
            f"{median(speed):.0f} ({min(speed):.0f} to {max(speed):.0f})",
            f"{median(speed) / fastest:.2f}" if fastest else "",
            f"{median(run.cpu_ms_per_page for run in runs[name]):.1f}",
            f"{peaks[name]:.0f}",
        ]
        for name, speed in speeds.items()
    ]
    print_table(["", "Pages", "Pages a second", "× fastest peer", "CPU ms a page", "Peak MB"], rows)


def _site(given: str) -> str:
    if given in SITES or urlsplit(given).hostname == "127.0.0.1":
        return given
    raise argparse.ArgumentTypeError("with host limits lifted, only 127.0.0.1 may be crawled")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    about = f"any of {', '.join(SITES)} (the default is all), or a URL on 127.0.0.1"
    parser.add_argument("sites", nargs="*", type=_site, default=list(SITES), help=about)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--limit", type=int, default=100_000)
    parser.add_argument("--mode", default="smart", help="static uses no browser, like the peers")
    parser.add_argument("--workers", type=int, nargs="*", default=[usable_cores()])
    parser.add_argument("--peers-venv", type=Path, help="without it, only Lacewing runs")
    parser.add_argument("--peers", nargs="+", default=PEERS)
    parser.add_argument("--peer-script", type=Path, default="../shared/bench/peer_crawl.py")
    given = parser.parse_args()
    for site in given.sites:
        print(f"\n{site}\n", flush=True)
        with debian_site(site) if site in SITES else nullcontext(site) as url:
            compare(url, given)


if __name__ == "__main__":
    main()

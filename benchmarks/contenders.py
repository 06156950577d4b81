"""Time one job through the API, by the command line and with each peer, and compare them.

Every clock starts after the imports. The API's runs from the POST to the last result line read.
CPU time and memory count every process of ours; for the command line they include its start-up.
Sampling memory takes CPU from the job, so each contender's first run gives that figure alone.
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

from benchmarks.measuring import cpu_seconds, memory_samples, print_table
from cli.cores import usable_cores
from tests.harness.stack import LACEWING, Stack, environment

# Given a process, gathers samples of its memory.
Watch = Callable[[int], AbstractContextManager[list[float]]]


@dataclass(frozen=True, kw_only=True)
class Job:
    # "crawl" or "batch".
    kind: str
    # The same job for the API, for the command line, and for the peers' script.
    body: dict[str, object]
    arguments: list[object]
    peer_arguments: list[object]
    settings: dict[str, str | None]


@dataclass(frozen=True)
class Run:
    pages: float
    pages_per_second: float
    cpu_ms_per_page: float
    peak_mb: float


def through_api(job: Job, workers: int, watch: Watch) -> Run:
    stack = Stack(job.settings, workers=workers)
    try:
        pid = stack.process.pid
        cpu, start = cpu_seconds(pid), time.perf_counter()
        with watch(pid) as memory:
            started = stack.client.post(f"/v1/{job.kind}", json=job.body).raise_for_status()
            path = f"/v1/{job.kind}/{started.json()['id']}"
            while stack.client.get(path).json()["status"] in ("queued", "running"):
                time.sleep(0.05)
            results = stack.client.get(f"{path}/results").raise_for_status()
            seconds, cpu = time.perf_counter() - start, cpu_seconds(pid) - cpu
    finally:
        stack.close()
    pages = _html_pages(results.content)
    return Run(pages, pages / seconds, 1000 * cpu / pages, max(memory))


def by_command(job: Job, watch: Watch) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "pages.jsonl")
        cpu = _cpu_of_ended_children()
        command = [*LACEWING, job.kind, *job.arguments, "-o", output, "--json"]
        summary, peak_mb = _run(command, job, watch)
        cpu = _cpu_of_ended_children() - cpu
        pages = _html_pages(output.read_bytes())
    return Run(pages, pages / summary["duration_seconds"], 1000 * cpu / pages, peak_mb)


def by_peer(job: Job, venv: Path, peer: str, watch: Watch) -> Run:
    # -P: this folder's modules must not stand in for a peer's.
    command = [venv / "bin/python", "-P", Path(__file__).with_name(f"peer_{job.kind}.py"), peer]
    figures, peak_mb = _run([*command, *job.peer_arguments], job, watch)
    return Run(figures["pages"], figures["pages_per_s"], figures["cpu_ms_per_page"], peak_mb)


def _html_pages(lines: bytes) -> int:
    """The peers count no others, though we also read a site's text files and PDFs."""
    pages = map(json.loads, lines.splitlines())
    return sum("html" in (page.get("content_type") or "") for page in pages)


def _run(arguments: list[object], job: Job, watch: Watch) -> tuple[dict[str, float], float]:
    """The JSON on the command's last line, and its peak memory."""
    command, pipe = list(map(str, arguments)), subprocess.PIPE
    process = subprocess.Popen(command, stdout=pipe, stderr=pipe, env=environment(job.settings))
    with watch(process.pid) as memory:
        output, errors = process.communicate()
    if not output:
        sys.exit(f"{' '.join(command)} failed:\n{errors.decode()}")
    return json.loads(output.splitlines()[-1]), max(memory)


def _cpu_of_ended_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def argument_parser(description: str | None, peers: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--workers", type=int, nargs="*", default=[usable_cores()])
    parser.add_argument("--peers-venv", type=Path, help="without it, only Lacewing runs")
    parser.add_argument("--peers", nargs="+", default=peers)
    parser.add_argument("--no-memory", action="store_true", help="skip the run that samples it")
    return parser


def _contenders(job: Job, given: argparse.Namespace) -> dict[str, Callable[[Watch], Run]]:
    runners: dict[str, Callable[[Watch], Run]] = {
        f"Lacewing API, {count} worker(s)": partial(through_api, job, count)
        for count in given.workers
    }
    runners[f"lacewing {job.kind}"] = partial(by_command, job)
    for peer in given.peers if given.peers_venv else []:
        runners[peer] = partial(by_peer, job, given.peers_venv, peer)
    return runners


def compare(job: Job, given: argparse.Namespace) -> None:
    runners = _contenders(job, given)
    peaks = {
        name: "" if given.no_memory else f"{runner(memory_samples).peak_mb:.0f}"
        for name, runner in runners.items()
    }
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
            peaks[name],
        ]
        for name, speed in speeds.items()
    ]
    print_table(["", "Pages", "Pages a second", "× fastest peer", "CPU ms a page", "Peak MB"], rows)

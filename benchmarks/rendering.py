"""Latency and rate on script-built pages, beside Crawl4AI with the same Chromium.

python -m benchmarks.rendering [--peer-python VENV/bin/python]
python -m benchmarks.rendering --urls FILE --selector CSS    # an application on 127.0.0.1
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, median

import httpx

from benchmarks.measuring import cpu_seconds, print_table
from benchmarks.scripted_site import LAST_WORDS, PARAGRAPHS, scripted_site
from crawler.browser.executable import require_chromium
from lacewing.settings import FetchSettings
from tests.harness import jobs
from tests.harness.stack import LACEWING, OPEN_TO_TEST_SITES, Stack, environment

AT_ONCE = 4
WARM_UP = 12
LATENCY_SAMPLES = 7
PAUSE_SECONDS = 0.7
# As Crawl4AI gives it.
WHOLE_PAGE = {"only_main_content": False}
_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Run:
    markdowns: list[str]
    seconds: float
    cpu_seconds: float
    # Of one scrape at a time, with pauses between.
    latency: float | None = None

    @property
    def rate(self) -> float:
        return len(self.markdowns) / self.seconds


def check(markdown: str) -> None:
    assert markdown.count("the tide rose") == PARAGRAPHS and LAST_WORDS in markdown, markdown


def scrape(client: httpx.Client, url: str) -> str:
    return str(client.get("/v1/scrape", params={"url": url, **WHOLE_PAGE}).json()["markdown"])


def paced(client: httpx.Client, url: str) -> float:
    time.sleep(PAUSE_SECONDS)
    start = time.perf_counter()
    scrape(client, url)
    return time.perf_counter() - start


def timed(pid: int, work: Callable[[], list[str]], latency: float | None = None) -> Run:
    cpu, start = cpu_seconds(pid), time.perf_counter()
    markdowns = work()
    return Run(markdowns, time.perf_counter() - start, cpu_seconds(pid) - cpu, latency)


def scrapes(client: httpx.Client, pid: int, urls: list[str]) -> Run:
    with ThreadPoolExecutor(AT_ONCE) as threads:
        list(threads.map(partial(scrape, client), urls[:WARM_UP]))
        latency = median(paced(client, url) for url in urls[:LATENCY_SAMPLES])
        return timed(pid, lambda: list(threads.map(partial(scrape, client), urls)), latency)


def batch(stack: Stack, urls: list[str]) -> list[str]:
    job = jobs.finished(stack, jobs.start(stack, "batch", urls=urls, **WHOLE_PAGE), timeout=600)
    return [line["markdown"] for line in jobs.results(stack, job["id"])]


def program(command: Sequence[str], stdin: str = "") -> Run:
    """From its start to its end. Its CPU is sampled, as nobody waits for some of Chromium."""
    waited_for, sampled, start = sum(os.times()[2:4]), 0.0, time.perf_counter()
    pipe, settings = subprocess.PIPE, environment(OPEN_TO_TEST_SITES)
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=settings) as process:
        output, unsent = None, stdin or None
        while output is None:
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(unsent, _SAMPLE_SECONDS)[0]
            sampled, unsent = max(sampled, cpu_seconds(process.pid)), None
    seconds, cpu = time.perf_counter() - start, max(sampled, sum(os.times()[2:4]) - waited_for)
    # One page's JSON is indented, and a batch has a line for each.
    pages = [output] if output.startswith("{\n") else output.splitlines()
    return Run([json.loads(page)["markdown"] for page in pages], seconds, cpu)


def lacewing(urls: list[str]) -> dict[str, Run]:
    with closing(Stack()) as stack:
        pid = stack.process.pid
        runs = {
            "API, scrapes": scrapes(stack.client, pid, urls),
            "API, a batch": timed(pid, lambda: batch(stack, urls)),
        }
    whole = "--no-only-main-content"
    return runs | {
        "Command, a batch": program([*LACEWING, "batch", "-", whole], "\n".join(urls)),
        "Command, one page": program([*LACEWING, "scrape", urls[0], whole, "--json"]),
    }


def crawl4ai(python: str, urls: list[str], selector: str) -> dict[str, Run]:
    script = Path(__file__).with_name("rendering_peer.py")
    chromium = require_chromium(FetchSettings.from_environment())
    command = [python, "-P", str(script), chromium, selector]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:
        assert peer.stdout
        base_url = f"http://127.0.0.1:{int(peer.stdout.readline())}"
        with httpx.Client(base_url=base_url, timeout=120, trust_env=False) as client:
            served = scrapes(client, peer.pid, urls)
    return {
        "API, scrapes": served,
        # Its pages share one context, so to it a batch is no different.
        "API, a batch": served,
        "Command, a batch": program([*command, *urls]),
        "Command, one page": program([*command, urls[0]]),
    }


def row(name: str, runs: list[Run]) -> list[str]:
    """Each cell has Lacewing's figure, and then the peer's."""
    figures: list[Callable[[Run], str]] = [
        lambda run: f"{run.rate:.1f}",
        lambda run: f"{1000 * run.cpu_seconds / len(run.markdowns):.0f}",
        lambda run: f"{1000 * run.latency:.0f}" if run.latency else "-",
        lambda run: f"{mean(map(len, run.markdowns)):,.0f}",
    ]
    ratio = f"{runs[0].rate / runs[1].rate:.2f}" if runs[1:] else ""
    return [name, ratio, *(" / ".join(map(figure, runs)) for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="A Python that has crawl4ai installed.")
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--urls", type=Path, help="A file of URLs, one on each line.")
    parser.add_argument("--selector", default="main p", help="What the peer is to wait for.")
    arguments = parser.parse_args()
    if arguments.urls:
        urls = arguments.urls.read_text().split()[: arguments.pages]
    else:
        site = scripted_site()
        urls = [site.url(f"/{number}") for number in range(arguments.pages)]
    contenders = [lacewing(urls)]
    if arguments.peer_python:
        contenders.append(crawl4ai(arguments.peer_python, urls, arguments.selector))
    if not arguments.urls:
        for markdown in (
            one for runs in contenders for run in runs.values() for one in run.markdowns
        ):
            check(markdown)
    print_table(
        [
            "Lacewing / Crawl4AI",
            "Ratio",
            "Pages a second",
            "CPU ms a page",
            "ms alone",
            "Characters",
        ],
        [row(name, [runs[name] for runs in contenders]) for name in contenders[0]],
    )


if __name__ == "__main__":
    main()

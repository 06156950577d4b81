"""Runs a crawl or batch in this process: to stdout, or to an output that it can resume."""

import sqlite3
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import aclosing, closing, contextmanager, nullcontext
from hashlib import sha256
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any

from cli import terminal
from cli.cores import usable_cores
from cli.local.outputs import open_output
from cli.local.progress import explaining_waits, progress
from cli.local.shared_flags import cookies_from
from cli.local.summary import Summary
from cli.local.table_file import TableFile
from crawler import running
from crawler.crawling.context import JobContext
from crawler.crawling.earlier import EarlierCrawl
from crawler.crawling.frontier import lasting
from crawler.crawling.local import Committed, LocalFrontier
from crawler.credentials import first_origin
from crawler.fetching.hosts import LocalHostLimiter
from crawler.processes.fork_server import fork_server
from crawler.processes.heap import configure_heap
from crawler.processes.reading import warm_up
from crawler.resources import Resources
from crawler.spiders.jobs import BatchSpider, CrawlSpider
from lacewing.duplicates import DuplicateFilter
from lacewing.options.jobs import CrawlOptions
from lacewing.options.schema import describe, dump
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem, invalid
from lacewing.settings import FetchSettings
from lacewing.tabular import format_of
from lacewing.urls import host_of

# A job is the same job when only these differ.
_FREE_TO_CHANGE = ("limit", "max_duration", "timeout", "custom_headers")
# The loop that fetches cannot keep more than these busy.
_MOST_READERS = 4


def run_job(arguments: Namespace, options: ScrapeOptions, urls: list[str]) -> Summary:
    """A crawl for `CrawlOptions`, else a batch of `urls`."""
    if arguments.json and not arguments.output:
        raise invalid("--json needs -o: without it, stdout holds the pages.", "Add -o, or drop it.")
    if arguments.rows and not format_of(Path(arguments.output or "")):
        raise invalid("--rows applies only to a table.", "Add -o FILE.csv, .xlsx or .parquet.")
    job = _Job(options, urls, arguments)
    running.load_components()
    warm_up()
    configure_heap()
    try:
        with cookies_from(arguments, is_saved=False) as cookies, fork_server():
            running.run(job.run(cookies))
    except KeyboardInterrupt:
        kept = " Run the same command again to go on." if arguments.output else ""
        terminal.say(f"Interrupted after {job.summary.tally.lines:,} pages.{kept}")
        raise
    except sqlite3.OperationalError as error:
        raise Problem(
            Code.UNAVAILABLE,
            f"The state in {arguments.output} cannot be saved: {error}.",
            hint="Free some disk space, then run the same command again to go on.",
        ) from None
    terminal.say(arguments.spell(job.summary.explain()))
    if arguments.json:
        terminal.write_json(job.summary.to_dict())
    return job.summary


class _Job:
    """One pass of a crawl or batch, with its output and its summary."""

    def __init__(self, options: ScrapeOptions, urls: list[str], arguments: Namespace) -> None:
        self.summary = Summary()
        self._options = options
        self._urls = urls
        self._duplicates = DuplicateFilter(getattr(arguments, "skip_duplicates", False))
        output, rows = arguments.output, arguments.rows
        self._output = open_output(output, options, self._duplicates, rows) if output else None
        self._show: Callable[[], None] = lambda: None

    async def run(self, cookies: CookieJar) -> None:
        started = time.monotonic()
        settings, options = FetchSettings.from_environment(), self._options
        limiter = LocalHostLimiter(settings)
        cores = min(usable_cores(), _MOST_READERS)
        async with aclosing(Resources(settings, limiter, cores=cores)) as resources:
            for url in self._urls:
                resources.allow_typed_host(url)
            spider = CrawlSpider if isinstance(options, CrawlOptions) else BatchSpider
            if isinstance(options, CrawlOptions):
                frontier = LocalFrontier.for_crawl(options, limiter, self._keep)
            else:
                frontier = LocalFrontier.for_batch(self._urls, limiter, self._keep)
            self.summary.tally = frontier.tally
            with closing(self._output.saved) if self._output else nullcontext():
                job = JobContext(
                    frontier,
                    options,
                    earlier=self._take_up(frontier),
                    cookies=cookies,
                    headers_origin=None if spider is CrawlSpider else first_origin(self._urls),
                )
                with self._reporting(frontier, limiter):
                    await running.run_job(spider, job, resources)
                self.summary.stop_reason = frontier.stop_reason
                self.summary.warnings = frontier.warnings()
                self.summary.duration_seconds = time.monotonic() - started
                seed, down = job.breaker.seed, lasting(frontier.outages.values())
                self.summary.is_site_down = any(
                    seed and host_of(seed.url) == one.host for one in down
                )
                self._conclude()

    @contextmanager
    def _reporting(self, frontier: LocalFrontier, limiter: LocalHostLimiter) -> Iterator[None]:
        # A bar would be torn by results that go to the same terminal.
        live = sys.stderr.isatty() and bool(self._output or not sys.stdout.isatty())
        with (
            progress(frontier.tally, getattr(self._options, "limit", 0), live=live) as self._show,
            explaining_waits(lambda: map(limiter.hold_on, frontier.hosts()), frontier.outages),
        ):
            yield

    def _take_up(self, frontier: LocalFrontier) -> EarlierCrawl | None:
        """Begin the output's next run, or go on with the one that was cut short."""
        if not self._output:
            return None
        saved = self._output.saved
        saved.begin(self._identity())
        self._output.check()
        if saved.is_resumed:
            frontier.restore(saved.journal())
            self._output.clear()
            saved.forget_failures(frontier.has_line)
            self.summary.note(saved.lines_of(saved.run), saved.skips())
            terminal.say(f"Resuming after {frontier.tally.lines:,} pages.")
        elif saved.has_earlier_pages:
            terminal.say(f"Refreshing {self._output.path}.")
        self._output.catch_up()
        return saved if saved.has_earlier_pages else None

    def _identity(self) -> dict[str, Any]:
        shown = describe(self._options)
        identity = {
            name: shown[name] for name in dump(self._options) if name not in _FREE_TO_CHANGE
        }
        if not isinstance(self._options, CrawlOptions):
            identity["urls"] = sha256("\n".join(self._urls).encode()).hexdigest()
        if self._duplicates.is_on:
            identity["skip_duplicates"] = True
        return identity

    async def _keep(self, committed: Committed) -> None:
        if self._output:
            await self._output.saved.save(committed)
            self._output.add(committed.lines)
        else:
            for line in committed.lines:
                if self._duplicates.passes(line.body):
                    terminal.write_json(line.body)
        self.summary.note(committed.lines, [skip.to_dict() for skip in committed.skips])
        self._show()

    def _conclude(self) -> None:
        output, summary = self._output, self.summary
        if not output:
            for body in self._duplicates.stand_ins():
                terminal.write_json(body)
            return
        if summary.stop_reason not in ("exhausted", "limit"):
            if isinstance(output, TableFile):
                output.suspend(summary.to_dict())
            summary.ending = "Run the same command again to go on."
        elif summary.is_site_down:
            output.suspend(summary.to_dict())
            summary.ending = "Once the site is back, run the same command again to go on."
        elif not summary.tally.completed and output.saved.has_earlier_pages:
            # A site that is down must not cost the user what they had.
            output.abandon()
            output.saved.abandon()
            summary.ending = f"No page could be read, so {output.path} is left as it was."
        else:
            output.finish(summary.to_dict())
            output.saved.finish()
            summary.ending = f"Wrote {output.path}."

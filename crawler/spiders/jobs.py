"""`scrapy crawl crawl -a url=...` and `scrapy crawl batch -a urls=...`, with the API's options."""

from collections.abc import AsyncIterator, Callable
from typing import Any

from crawler.crawling.batch import BatchVisitor
from crawler.crawling.context import JobContext
from crawler.crawling.frontier import lasting
from crawler.crawling.local import Committed, LocalFrontier
from crawler.crawling.loop import Visitor
from crawler.crawling.site import SiteVisitor
from crawler.credentials import first_origin
from crawler.scheduler import FrontierScheduler
from crawler.spiders.base import LacewingSpider
from lacewing.options.jobs import CrawlOptions, UrlList
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Problem, invalid


class JobSpider(LacewingSpider):
    """Its requests come from a job's frontier. With no `job`, it makes one of its arguments."""

    visitor: Callable[[JobContext], Visitor]

    def __init__(self, *, job: JobContext | None = None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.job = job if isinstance(job, JobContext) else None
        # For components, and for `%(job_id)s` in a feed's name. None outside a server.
        self.job_id = self.job and self.job.id
        self._first_failure: Problem | None = None
        self._paused_hosts: set[str] = set()

    def local_job(self) -> tuple[LocalFrontier, ScrapeOptions]:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        await (self._follow(self.job) if self.job else self._follow_arguments())
        return
        yield

    async def _follow(self, job: JobContext) -> None:
        scheduler = self.crawler.engine.scheduler
        assert isinstance(scheduler, FrontierScheduler)
        job.scraper, job.has_started = self.scraper, True
        await scheduler.follow(job, self.visitor(job))

    async def _follow_arguments(self) -> None:
        frontier, options = self.local_job()
        if options.session:
            self.fail(invalid("`session` applies only in the API.", "Use `session_file`."))
        with self.cookies(is_saved=False) as jar:
            origin = first_origin(options.urls) if isinstance(options, UrlList) else None
            job = JobContext(frontier, options, cookies=jar, headers_origin=origin)
        await self._follow(job)
        tally = frontier.tally
        self.logger.info(
            "%d pages, %d failed, %d not reached, left out: %s (%s)",
            *(tally.completed, tally.failed, tally.remaining),
            *(dict(tally.skipped) or "none", frontier.stop_reason),
        )
        for warning in frontier.warnings():
            self.logger.warning("%s", warning)
        if isinstance(job.error, Problem):
            self.fail(job.error)
        if job.error:
            raise job.error
        if self._first_failure and (lasting(frontier.outages.values()) or not tally.completed):
            self.fail(self._first_failure)

    async def _log(self, committed: Committed) -> None:
        for outage in (outcome.outage for outcome in committed.outcomes):
            if outage and outage.host not in self._paused_hosts:
                self._paused_hosts.add(outage.host)
                self.logger.warning("%s", outage.warning)
        for skip in committed.skips:
            self.logger.debug("Left out %s: %s", skip.url, skip.detail)
        for line in committed.lines:
            if not (line.body.ok or self._first_failure):
                self._first_failure = Problem.from_dict(line.body.error)


class CrawlSpider(JobSpider):
    name = "crawl"
    visitor = SiteVisitor

    def local_job(self) -> tuple[LocalFrontier, ScrapeOptions]:
        options = self.load_options(CrawlOptions)
        return LocalFrontier.for_crawl(options, self.limiter, self._log), options


class BatchSpider(JobSpider):
    name = "batch"
    visitor = BatchVisitor

    def local_job(self) -> tuple[LocalFrontier, ScrapeOptions]:
        options = self.load_options(UrlList)
        for url in options.urls:
            self.allow_typed_host(url)
        return LocalFrontier.for_batch(options.urls, self.limiter, self._log), options

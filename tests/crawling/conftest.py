from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

import pytest

from crawler.crawling.context import JobContext
from crawler.crawling.local import LocalFrontier
from crawler.fetching.hosts import LocalHostLimiter
from crawler.resources import Resources
from crawler.running import run, run_job
from crawler.spiders.jobs import CrawlSpider
from lacewing.options.jobs import CrawlOptions
from lacewing.options.schema import load
from lacewing.settings import FetchSettings
from tests.harness import jobs
from worker.backend import Backend
from worker.hosts import RedisHostLimiter
from worker.settings import JobSettings, StorageSettings


@pytest.fixture
def backend(redis, redis_url, tmp_path):
    settings = StorageSettings(redis_url=redis_url, store_url=(tmp_path / "store").as_uri())
    return Backend.open(settings, JobSettings())


@pytest.fixture(params=["local", "redis"])
def open_limiter(request, backend):
    @asynccontextmanager
    async def opened(**limits):
        settings = FetchSettings(**{"host_rps": 0, "host_concurrency": 100} | limits)
        if request.param == "local":
            yield LocalHostLimiter(settings)
        else:
            async with backend.connect_async() as client:
                yield RedisHostLimiter(settings, client)

    return opened


@dataclass
class Crawled:
    lines: list
    skips: list
    stop_reason: str
    remaining: int
    warnings: list

    @property
    def paths(self):
        return [path_of(line) for line in self.lines]

    @property
    def by_path(self):
        return {path_of(line): line for line in self.lines}

    @property
    def reasons(self):
        return {path_of(skip): skip["reason"] for skip in self.skips}


def path_of(record):
    return "/" + record["url"].split("/", 3)[3]


@pytest.fixture(params=["local", "api"])
def crawl(request):
    """The same crawl on either frontier."""
    if request.param == "local":
        return crawl_locally
    stack = request.getfixturevalue("stack")

    def through_api(url, **options):
        job = jobs.finished(stack, jobs.start(stack, url=url, **options))
        skips = jobs.listed(stack, f"/v1/crawl/{job['id']}/skipped")
        assert len(skips) == sum(job["skipped"].values())
        lines = jobs.results(stack, job["id"])
        assert len(lines) == job["total"] == job["completed"] + job["failed"]
        return Crawled(lines, skips, job["stop_reason"], job["remaining"], job["warnings"])

    return through_api


def crawl_locally(url, settings=None, **options):
    return run(_crawl_locally(load(CrawlOptions, options | {"url": url}), settings or {}))


async def _crawl_locally(options, settings):
    lines, skips = [], []

    async def sink(committed):
        lines.extend(line.body for line in committed.lines)
        skips.extend(skip.to_dict() for skip in committed.skips)

    limits = {"host_rps": 0, "host_concurrency": 32, "max_outage": 20} | settings
    settings = FetchSettings(allow_networks=["127.0.0.1/32"], **limits)
    async with aclosing(Resources(settings)) as resources:
        frontier = LocalFrontier.for_crawl(options, resources.limiter, sink)
        await run_job(CrawlSpider, JobContext(frontier, options), resources)
    warnings = frontier.warnings()
    return Crawled(lines, skips, frontier.stop_reason, frontier.tally.remaining, warnings)

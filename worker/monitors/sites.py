"""The check of a whole site: a crawl with the baseline's crawl as its `since`."""

import asyncio
from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple

import orjson

from crawler.crawling.earlier import Remembered
from crawler.crawling.frontier import lasting
from crawler.policy.keys import url_key
from lacewing.changes.diffs import MAX_DIFF_CHARACTERS
from lacewing.changes.offers import offer_lines
from lacewing.monitor import PageChange
from lacewing.problems import Code, Problem
from lacewing.results import ResultLine
from worker.backend import Backend
from worker.jobs import records as jobs
from worker.jobs import results, submit
from worker.jobs.earlier import StoredCrawl
from worker.jobs.records import Job
from worker.monitors import logins
from worker.monitors.observing import observe_site
from worker.monitors.records import Finding, Monitor
from worker.runtime import Runtime

Body = dict[str, Any]

CHANGES = ("added", "removed", "modified")
MAX_DIFF_BYTES = 1_000_000
MAX_CONTENT_BYTES = 500_000
_GONE = (404, 410)


class _Changed(NamedTuple):
    page: PageChange
    change: str | None
    citation: dict[str, str] | None


async def prepare(runtime: Runtime, monitor: Monitor) -> None:
    if monitor.options.session and not await asyncio.to_thread(
        jobs.find, runtime.backend, monitor.crawl
    ):
        await logins.log_in_for_crawl(runtime, monitor)


def crawl_of(backend: Backend, monitor: Monitor) -> Job:
    """The crawl of the check under way, which is started if need be."""
    job_id = monitor.crawl
    if job := jobs.find(backend, job_id):
        return job
    request = monitor.options.for_site(monitor.baseline_crawl)
    who = submit.Submitter(monitor.payer, monitor.request_context)
    return submit.start_crawl(backend, who, request, monitor=monitor.id, id=job_id)


async def conclude(backend: Backend, monitor: Monitor, job: Job) -> Finding:
    """What a crawl that has ended says of the site."""
    failures = await asyncio.to_thread(_check_crawl, backend, monitor, job)
    site_hash, changes = monitor.hash, {}
    if not site_hash or any(job.tally.changes[change] for change in CHANGES):
        new_hash, changed = await asyncio.to_thread(
            _hash_and_changes, results.parsed_lines(backend, job)
        )
        if site_hash:
            changed = await _NewsFilter(backend, monitor, job).without_old_news(changed)
        if changed:
            changes = {change: _listed(changed, change) for change in CHANGES}
        if changed or not site_hash:
            site_hash = new_hash
    complete = monitor.baseline.get("complete") or job.stop_reason == "exhausted"
    return Finding(
        hash=site_hash,
        baseline={"complete": complete, "failed": job.tally.failed},
        changes=changes,
        credits=job.tally.credits,
        pages_read=job.tally.completed,
        warnings=_warnings(job, failures),
        pages=lambda: observe_site(backend, job.id, monitor.options),
    )


def _check_crawl(backend: Backend, monitor: Monitor, job: Job) -> list[Body]:
    """Raises if the crawl saw an outage rather than the site. Returns its first failures."""
    if job.error:
        raise job.error
    if outages := lasting(job.outages):
        raise Problem.from_dict(outages[0].error)
    seed = next(results.parsed_lines(backend, job, 0, 1), None)
    if not seed:
        code = Code.CREDITS if job.stop_reason == "credits" else Code.TIMEOUT
        raise Problem(code, "The crawl stopped before it had read its first page.")
    if not seed.ok:
        raise Problem.from_dict(seed.error)
    pages = (line for line in results.parsed_lines(backend, job) if line.ok)
    if monitor.options.include_selectors and all(map(_is_empty, pages)):
        detail = "`include_selectors` match nothing on any page of the site."
        raise Problem(Code.EMPTY, detail, hint="Try them in a scrape, and correct them.")
    failures = jobs.report(backend, job).failed_urls or []
    newly_failed = job.tally.failed - monitor.baseline.get("failed", job.tally.failed)
    if newly_failed > job.tally.completed:
        problem = Problem.from_dict(failures[0]["error"])
        problem.detail = f"Most pages failed, such as {failures[0]['url']}: {problem.detail}"
        raise problem
    return failures


def _hash_and_changes(lines: Iterable[ResultLine]) -> tuple[str, list[_Changed]]:
    """The site's hash, and its changed lines in brief, with as many diffs as there is room for."""
    digests, changed, room = [], [], MAX_DIFF_BYTES
    content_room = MAX_CONTENT_BYTES
    for line in lines:
        if line.ok:
            offers = offer_lines(line)
            state = [line.url, line.extracted or line.content_hash, offers, line.get("diff")]
            digests.append(sha256(orjson.dumps(state)).digest())
        # A new page on which `include_selectors` match nothing is no news.
        if line.change in CHANGES and not (line.change == "added" and _is_empty(line)):
            details = {name: line[name] for name in ("diff", "fields") if name in line}
            if (size := len(orjson.dumps(details))) > room:
                details, size = {}, 0
            room -= size
            # It has room of its own, so that many new pages cannot crowd out the diffs.
            if line.change == "added" and content_room > 0:
                details["content"] = (line.markdown or line.text or "")[:MAX_DIFF_CHARACTERS]
                content_room -= len(orjson.dumps(details["content"]))
            page = PageChange(url=line.url, title=line.title, **details)
            changed.append(_Changed(page, line.change, line.citation))
    return sha256(b"".join(sorted(digests))).hexdigest(), changed


def _is_empty(line: ResultLine) -> bool:
    return "" in (line.markdown, line.text) and not (line.markdown or line.text or line.extracted)


def _listed(changed: list[_Changed], change: str) -> list[Body]:
    pages = [line.page for line in changed if line.change == change]
    return [vars(page) for page in sorted(pages, key=lambda page: page.url)]


class _NewsFilter:
    """A page can be new to the monitor without being new to the site: it failed before, lay
    behind a page that did, or no crawl had got that far. Such a page joins the baseline quietly."""

    def __init__(self, backend: Backend, monitor: Monitor, job: Job) -> None:
        assert job.since
        self._earlier = StoredCrawl(backend, job.since)
        self._ignore_query = monitor.options.ignore_query
        self._saw_whole_site: bool = monitor.baseline["complete"]
        self._is_new: dict[str, bool] = {}

    async def without_old_news(self, changed: list[_Changed]) -> list[_Changed]:
        """A line comes after the one that cites it."""
        news = []
        for line in changed:
            url = line.page.url
            if line.change == "added":
                self._is_new[url] = await self._judge(url, line.citation)
                is_news = self._is_new[url]
            else:
                is_news = line.change == "removed" or not await self._was_half_read(url)
            if is_news:
                news.append(line)
        return news

    async def _was_half_read(self, url: str) -> bool:
        page = Remembered.of(await self._earlier.recall(self._key(url)))
        return page is not None and bool(page.body.render_error)

    async def _judge(self, url: str, citation: Body | None) -> bool:
        if failed := await self._earlier.recall(self._key(url)):
            return (
                not (failed.body.ok or failed.may_pass)
                and failed.body.error["target_status"] in _GONE
            )
        source = citation["url"] if citation else url
        if source in self._is_new:
            return self._is_new[source]
        if self._saw_whole_site:
            return True
        citing = Remembered.of(await self._earlier.recall(self._key(source)))
        return citing is not None and self._key(url) not in map(self._key, citing.links)

    def _key(self, url: str) -> str:
        return url_key(url, ignore_query=self._ignore_query, plain_routes=True)


def _warnings(job: Job, failures: list[Body]) -> list[str]:
    warnings = []
    if (reason := job.stop_reason) != "exhausted":
        warnings.append(
            f"incomplete: the crawl stopped ({reason}) with {job.tally.remaining:,} known pages"
            " still to read. They were not checked."
        )
    if failures:
        warnings.append(
            f"failed-pages: {job.tally.failed:,} could not be checked, such as"
            f" {failures[0]['url']}: {failures[0]['error']['detail']}"
        )
    return warnings

"""A batch: one line for each URL of a list."""

from crawler.crawling.context import JobContext, Result
from crawler.crawling.frontier import Claim, Line, Outcome
from crawler.crawling.seeds import batch_index
from crawler.crawling.visits import Visit
from crawler.items import PageItem
from crawler.scraping import Scraped
from lacewing.problems import Problem


class BatchVisitor:
    def __init__(self, job: JobContext) -> None:
        self._job = job

    async def __call__(self, claim: Claim) -> list[Outcome]:
        entry, cache = claim.entry, self._job.cache
        visit = Visit(self._job, claim, self._record)
        if entry.memo:
            await visit.output.process(visit.parse(Problem.from_dict(entry.memo)))
            return [await visit.finish()]
        # A cached page has been through the pipelines already.
        if cache and (page := await cache.get(entry.url)):
            _complete(visit.outcome, page)
            return [visit.outcome]
        outcome = await visit.scrape(self._job.reader_for(claim))
        if cache and outcome.line and (body := outcome.line.body).ok:
            await cache.put(
                entry.url, {key: body[key] for key in body if key not in ("ok", "index")}
            )
        return [outcome]

    async def _record(self, outcome: Outcome, result: Result) -> None:
        entry = outcome.entry
        if outcome.again:
            return
        if isinstance(result, Scraped):
            _complete(outcome, result.reading.page.to_dict(), outline=result.reading.outline)
        else:
            assert isinstance(result, Problem)
            outcome.line = self._job.failed_line(entry, result, index=batch_index(entry))
            if not result.is_gone and (known := await self._job.recall(entry.key)):
                outcome.line.memo["last_good"] = vars(known)


def _complete(outcome: Outcome, page: dict[str, object], **memo: object) -> None:
    body = PageItem({"ok": True, "index": batch_index(outcome.entry)} | page)
    outcome.line = Line(key=outcome.entry.key, state="completed", body=body, memo=memo)

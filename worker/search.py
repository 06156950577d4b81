"""The function behind a search, as it runs in a worker."""

from dataclasses import replace
from typing import Any

from crawler.search.harvest import Harvest
from crawler.search.searching import gather
from lacewing import prices
from lacewing.options.schema import load
from lacewing.options.search import SearchRequest
from worker.calls.call import Call
from worker.runtime import Runtime


async def gather_hits(
    runtime: Runtime, call: Call, given: dict[str, Any], earlier: dict[str, Any] | None
) -> tuple[Harvest, list[str]]:
    request = replace(load(SearchRequest, given), timeout=call.seconds)
    known = Harvest.from_dict(earlier) if earlier else None
    with call.timing("search"):
        gathered = await gather(runtime.search_settings, runtime.spider, request, known)
    call.trace.credits = prices.SEARCH
    return gathered

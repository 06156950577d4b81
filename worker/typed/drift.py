"""Each resource's latest extractions, which show when a site's markup has moved on."""

from collections import Counter
from statistics import fmean
from typing import Any, cast

import orjson
import redis

from lacewing.problems import Code, Problem
from lacewing.site_index import LastFailure, ResourceHealth
from lacewing.times import iso_time
from sites.catalog.entries import PageEntry, SiteEntry
from sites.envelopes.failures import kind_of

WINDOW = 100
_KEEP_SECONDS = 30 * 86_400
# These say something about the request or about us, and nothing about the site.
_NOT_THE_SITES = (Code.NO_MATCHING_RESOURCE, Code.HOST_BUSY, Code.UNAVAILABLE)


def note(
    client: redis.Redis, site: SiteEntry, page: PageEntry, outcome: dict[str, Any] | Problem
) -> None:
    """`outcome` is the page's data, or why there is none."""
    if isinstance(outcome, Problem) and (
        outcome.code in _NOT_THE_SITES or outcome.target_status in (404, 410)
    ):
        return
    with client.pipeline(transaction=False) as pipeline:
        for resource in page.resources:
            key = _key(site, resource.name)
            pipeline.lpush(key, orjson.dumps(_sample(outcome, resource.name)))
            pipeline.ltrim(key, 0, WINDOW - 1)
            pipeline.expire(key, _KEEP_SECONDS)
        pipeline.execute()


def health(client: redis.Redis, site: SiteEntry, resource: str) -> ResourceHealth:
    stored = cast(list[bytes], client.lrange(_key(site, resource), 0, -1))
    samples = [orjson.loads(sample) for sample in stored]
    presences = [sample["presence"] for sample in samples if "presence" in sample]
    failures = [LastFailure(**sample) for sample in samples if "presence" not in sample]
    names = dict.fromkeys(name for presence in presences for name in presence)
    return ResourceHealth(
        extractions=len(samples),
        success_rate=round(len(presences) / len(samples), 3) if samples else None,
        field_presence={
            name: round(fmean(presence.get(name, 0) for presence in presences), 3) for name in names
        },
        failures=dict(Counter(failure.kind for failure in failures)),
        last_failure=failures[0] if failures else None,
    )


def _sample(outcome: dict[str, Any] | Problem, resource: str) -> Any:
    if isinstance(outcome, Problem):
        detail = outcome.detail if outcome.code is Code.INVALID_DATA else None
        return LastFailure(iso_time(), kind_of(outcome), detail)
    value = outcome[resource]
    items = value if isinstance(value, list) else [value]
    names = [name for name in (items[0] if items else ()) if name != "@type"]
    return {"presence": {name: fmean(_is_there(item[name]) for item in items) for name in names}}


def _is_there(value: Any) -> bool:
    return value not in (None, "", [], {})


def _key(site: SiteEntry, resource: str) -> str:
    return f"lw:typed:drift:{site.domain}:{site.revision}:{resource}"

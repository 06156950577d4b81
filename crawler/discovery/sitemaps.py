"""Finding a site's sitemaps, fetching them, and reporting on them."""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from ada_url import join_url

from crawler.callbacks import Answer
from crawler.discovery.sitemap_files import Sitemap, parse_sitemap
from crawler.fetching.rules import RobotsRules
from crawler.policy.keys import url_key
from lacewing.problems import Code, Problem
from lacewing.urls import origin_of, without_credentials

MAX_SITEMAPS = 5000
# How many indexes may stand above a sitemap.
MAX_SITEMAP_DEPTH = 5

_USUAL_PATH = "/sitemap.xml"
_GONE = (404, 410)


def sitemap_candidates(root_url: str, robots_sitemaps: Iterable[str]) -> list[str]:
    """The sitemaps that robots.txt names, else /sitemap.xml."""
    named = []
    for written in robots_sitemaps:
        with suppress(ValueError):
            named.append(join_url(origin_of(root_url), written.strip()))
    usable = [url for url in dict.fromkeys(named) if url.startswith(("http://", "https://"))]
    return usable[:MAX_SITEMAPS] or [join_url(root_url, _USUAL_PATH)]


async def read_sitemap(url: str, response: Answer, depth: int) -> tuple[Sitemap, dict[str, Any]]:
    """The sitemap and a report on it. One that cannot be had is empty, and the report says why."""
    status: int | None
    try:
        if isinstance(response, Exception):
            raise response
        if (status := response.status) >= 300:
            raise Problem(
                Code.STATUS,
                f"The site answered {status}.",
                target_status=status,
                retryable=status == 429 or status >= 500,
            )
        sitemap = await asyncio.to_thread(parse_sitemap, response.body, response.url)
    except Problem as problem:
        if problem.code is Code.UNAVAILABLE:
            raise
        status, sitemap = problem.target_status, Sitemap(note=problem.detail, failure=problem)
    if failure := sitemap.failure:
        # Where we only guessed at a sitemap, a refusal or a page is a way to say there is none.
        is_absent = status in _GONE or (not depth and url.endswith(_USUAL_PATH))
        is_too_large = failure.code is Code.UPSTREAM_TOO_LARGE
        sitemap.is_partial = failure.retryable or is_too_large or not is_absent
    count = len(sitemap.urls) + len(sitemap.children)
    shown = without_credentials(url)
    return sitemap, {"url": shown, "status": status, "count": count, "error": sitemap.note}


def new_children(
    sitemap: Sitemap, depth: int, known: Collection[str]
) -> tuple[dict[str, str], str | None]:
    """Those that are still to be read, by key, and why not all of the sitemap is, if so.

    `known` has the key of each sitemap that has been read or is waiting.
    """
    listed = {url_key(url): url for url in sitemap.children}
    new = [(key, url) for key, url in listed.items() if key not in known]
    room = max(0, MAX_SITEMAPS - len(known)) if depth < MAX_SITEMAP_DEPTH else 0
    loss = sitemap.note if sitemap.is_partial else None
    if len(new) > room:
        loss = f"At most {MAX_SITEMAPS:,} sitemaps are read, nested {MAX_SITEMAP_DEPTH} deep."
    return dict(new[:room]), loss


def discovery_report(
    robots: RobotsRules | None, sitemap_reports: Iterable[dict[str, Any]], seeds_accepted: int
) -> dict[str, Any]:
    said = robots and {
        "status": robots.status,
        "rules_for_us": robots.rules_for_us,
        "crawl_delay": robots.crawl_delay,
        "text": robots.text,
    }
    return {"robots": said, "sitemaps": list(sitemap_reports), "seeds_accepted": seeds_accepted}

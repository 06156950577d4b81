"""The entries that a job starts with."""

from collections.abc import Iterable

from crawler.crawling.frontier import Entry
from crawler.policy.keys import fetchable, url_key
from lacewing.options.jobs import CrawlOptions
from lacewing.problems import Problem
from lacewing.urls import MAX_URL_LENGTH, clean_url, host_of

# A run's only entry stands for its whole spider.
RUN_SEED = Entry(key="run", url="", kind="run")


def crawl_seeds(options: CrawlOptions) -> list[Entry]:
    url = fetchable(options.url)
    key = url_key(url, ignore_query=options.ignore_query)
    return [Entry(key=key, url=url, kind="seed", host=host_of(url))]


def resume_entry(step: str = "copy", cursor: int = 0) -> Entry:
    """One step in going on with a crawl that has ended."""
    return Entry(key=f"{step}:{cursor}", url="", kind="resume", memo=[step, cursor])


def batch_seeds(urls: Iterable[str]) -> list[Entry]:
    """Keyed by position, so a URL given twice gets two lines. A bad one carries its problem."""
    return [_batch_seed(str(index), typed) for index, typed in enumerate(urls)]


def batch_index(entry: Entry) -> int:
    return int(entry.key)


def _batch_seed(key: str, typed: str) -> Entry:
    try:
        url = clean_url(typed)
    except Problem as problem:
        return Entry(key=key, url=typed[:MAX_URL_LENGTH], memo=problem.to_dict())
    return Entry(key=key, url=url, host=host_of(url))

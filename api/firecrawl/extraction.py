"""`/extract`: a batch or crawl with the format `json`, whose pages' data is merged into one."""

from collections.abc import Iterable
from typing import Any

import orjson

from api.firecrawl import jobs
from api.firecrawl.fields import Fields, unsupported
from api.firecrawl.page_options import json_options, nested_page_options
from api.firecrawl.requests import valid_urls
from lacewing.options.jobs import BatchRequest, CrawlRequest
from lacewing.problems import invalid
from worker.backend import Backend
from worker.jobs import results
from worker.jobs.records import Job

# Each may cost a call to the model.
_MOST_CRAWLED = 100
_MOST_BYTES = 20 * 2**20
_WILDCARD = "/*"


def extract_request(sent: Fields) -> tuple[BatchRequest | CrawlRequest, list[str]]:
    """The request, and the URLs that were left out of it as invalid."""
    urls, left_out = valid_urls(sent)
    if not urls:
        raise invalid("`urls` is empty.", "Name the pages to read. A search can find them.")
    if not (wanted := json_options(sent)):
        raise invalid("There is nothing to extract.", "Give `schema`, `prompt` or both.")
    given = nested_page_options(sent)
    given |= wanted | {"formats": ["json"], "max_age": 0}
    # Sources are always given.
    sent.take("showSources", bool)
    scope = sent.renamed(include_subdomains="includeSubdomains")
    scope["sitemap"] = "skip" if sent.take("ignoreSitemap", bool) else "include"
    if not any(url.endswith(_WILDCARD) for url in urls):
        return sent.load(BatchRequest, given | {"urls": urls}), left_out
    if len(urls) > 1:
        raise unsupported("A URL with /* among others", "send one request for each such URL")
    scope |= {"url": urls[0].removesuffix("*"), "limit": _MOST_CRAWLED}
    return sent.load(CrawlRequest, given | scope), left_out


def report(backend: Backend, job: Job) -> dict[str, Any]:
    state = jobs.report(backend, job)
    answer = {name: state[name] for name in ("status", "expiresAt", "creditsUsed", "error")}
    if job.is_open:
        return answer | {"status": "processing"}
    found, size, warnings = [], 0, [state["warning"]]
    for line in results.parsed_lines(backend, job):
        if line.ok and line.get("json") is not None:
            if (size := size + len(orjson.dumps(line["json"]))) > _MOST_BYTES:
                warnings.append(f"The data is cut short. /v1/{job.kind}/{job.id} has all of it.")
                break
            found.append((line.index or 0, line.url, line["json"]))
    merger = _Merger()
    data = merger.merged([(url, value) for _, url, value in sorted(found, key=lambda f: f[0])])
    if disputed := ", ".join(f"`{path}`" for path in merger.disputed[:10]):
        warnings.append(
            f"The pages disagree on {disputed}, and the first page's value is given."
            " Ask for a list, or use a batch with the format `json`."
        )
    if not found and not state["error"]:
        warnings.append("No page has what was asked for.")
    warning = " ".join(filter(None, warnings)) or None
    data = {} if data is None else data
    return answer | {"data": data, "sources": merger.sources, "warning": warning}


class _Merger:
    """Objects are merged member by member, lists are joined, and else the first value stands."""

    def __init__(self) -> None:
        # The URLs that each dotted path has its value from.
        self.sources: dict[str, list[str]] = {}
        self.disputed: list[str] = []

    def merged(self, given: Iterable[tuple[str, Any]], path: str = "") -> Any:
        known = [(url, value) for url, value in given if value is not None]
        filled = [(url, value) for url, value in known if value not in ("", [], {})]
        if not filled:
            return known[0][1] if known else None
        if all(isinstance(value, dict) for _, value in filled):
            members: dict[str, list[tuple[str, Any]]] = {}
            for url, value in filled:
                for name, member in value.items():
                    members.setdefault(name, []).append((url, member))
            prefix = path and f"{path}."
            return {name: self.merged(found, prefix + name) for name, found in members.items()}
        if all(isinstance(value, list) for _, value in filled):
            self.sources[path] = [url for url, _ in filled]
            return _joined(value for _, value in filled)
        first = filled[0][1]
        self.sources[path] = [url for url, value in filled if value == first]
        if len(self.sources[path]) < len(filled):
            self.disputed.append(path or "data")
        return first


def _joined(lists: Iterable[list[Any]]) -> list[Any]:
    """Without the items that an earlier page had. A page's own repeats stay."""
    joined: list[Any] = []
    seen: set[bytes] = set()
    for items in lists:
        keys = [orjson.dumps(item, option=orjson.OPT_SORT_KEYS) for item in items]
        joined += [item for item, key in zip(items, keys, strict=True) if key not in seen]
        seen.update(keys)
    return joined

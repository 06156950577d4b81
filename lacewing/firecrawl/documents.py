"""Pages and problems in Firecrawl's shapes."""

from collections.abc import Mapping
from typing import Any

from lacewing.decoding import without_nulls
from lacewing.firecrawl.products import product_profile, stock_warnings
from lacewing.problems import Code, Problem
from lacewing.urls import without_credentials

_METADATA = {
    "title": "title",
    "description": "description",
    "language": "language",
    "author": "author",
    "canonical_url": "canonicalUrl",
    "published": "publishedTime",
    "modified": "modifiedTime",
    "site_name": "ogSiteName",
    "image": "ogImage",
}
_CODES = {Code.TLS: "SCRAPE_SSL_ERROR", Code.TIMEOUT: "SCRAPE_TIMEOUT"}
_JAVASCRIPT_TYPES = {str: "string", int: "number", float: "number", bool: "boolean"}
_ATTRIBUTE_MARK = " @"


def document(page: Mapping[str, Any], source_url: str | None = None) -> dict[str, Any]:
    """From a page's JSON. `source_url` is its URL as the caller wrote it."""
    attributes = _attributes(page.get("extracted") or {}) or None
    metadata = {theirs: page["metadata"][ours] for ours, theirs in _METADATA.items()} | {
        "sourceURL": without_credentials(source_url) if source_url else page["requested_url"],
        "url": page["url"],
        "statusCode": page["target_status"],
        "contentType": page["content_type"],
        "creditsUsed": page["credits"],
        "proxyUsed": "basic",
        "cacheState": "hit" if page["cached"] else "miss",
        "cachedAt": page["cached_at"],
        "pageType": page["page_type"],
        # Python's SDK drops these from the document itself.
        "attributes": attributes,
    }
    shot = page.get("screenshot")
    links, images = (
        page.get(name) and list(dict.fromkeys(entry["url"] for entry in page[name]))
        for name in ("links", "images")
    )
    return without_nulls(
        markdown=page.get("markdown"),
        html=page.get("html"),
        rawHtml=page.get("raw_html"),
        json=page.get("json"),
        summary=page.get("summary"),
        product=product_profile(page),
        actions=page.get("script_results") and _actions(page["script_results"]),
        links=links,
        images=images,
        screenshot=shot and f"data:image/{shot['format']};base64,{shot['data']}",
        attributes=attributes,
        warning=" ".join(page["warnings"] + stock_warnings(page)) or None,
        metadata=without_nulls(**metadata),
    )


def failed_document(url: str, problem: Problem) -> dict[str, Any]:
    cause = without_nulls(statusCode=problem.target_status, error=error_text(problem))
    return {"metadata": {"sourceURL": url, "url": url} | cause}


def attribute_field(selector: str, attribute: str) -> str:
    """The name in `extract_schema` that a document reports among its `attributes`."""
    return f"{selector}{_ATTRIBUTE_MARK}{attribute}"


def error_text(problem: Problem) -> str:
    return problem.detail if problem.hint in problem.detail else f"{problem.detail} {problem.hint}"


def job_error(report: Mapping[str, Any]) -> str | None:
    """Why a job failed or was cancelled, from its report."""
    if report["status"] not in ("failed", "cancelled"):
        return None
    if report["error"]:
        return error_text(Problem.from_dict(report["error"]))
    if report["status"] == "failed" and report["failed_urls"]:
        first = report["failed_urls"][0]
        return f"No page was read. {first['url']}: {error_text(Problem.from_dict(first['error']))}"
    return " ".join([f"The job's status is {report['status']}.", *report["warnings"]])


def error_code(problem: Problem) -> str:
    if problem.code is Code.UNREACHABLE and "not found in DNS" in problem.detail:
        return "SCRAPE_DNS_RESOLUTION_ERROR"
    return _CODES.get(problem.code, problem.code.wire_name)


def _actions(script_results: list[Any]) -> dict[str, Any]:
    returns = [
        {"type": _JAVASCRIPT_TYPES.get(type(value), "object"), "value": value}
        for value in script_results
    ]
    return {"screenshots": [], "scrapes": [], "pdfs": [], "javascriptReturns": returns}


def _attributes(extracted: Mapping[str, Any]) -> list[dict[str, Any]]:
    parts = ((*name.rpartition(_ATTRIBUTE_MARK), values) for name, values in extracted.items())
    return [
        {"selector": selector, "attribute": attribute, "values": values or []}
        for selector, mark, attribute, values in parts
        if mark
    ]

"""Stand-ins for the search backends, as pages for a `Site`."""

import json
from html import escape
from urllib.parse import parse_qsl, quote, urlsplit

from tests.harness.site import Reply


def rows(count, host="example.com"):
    return [(f"https://{host}/{n}", f"Page {n}", f"All about number {n}.") for n in range(count)]


def query_of(hit):
    return dict(parse_qsl(urlsplit(hit.path).query))


def as_json(body, status=200):
    return Reply(json.dumps(body), status, content_type="application/json")


def searxng(found, size=10):
    """For /search. `found` holds (url, title, description) rows."""

    def answer(hit):
        page = found[(int(query_of(hit)["pageno"]) - 1) * size :][:size]
        results = [dict(zip(("url", "title", "content"), row, strict=True)) for row in page]
        return as_json({"results": results, "unresponsive_engines": []})

    return answer


def brave(found, key="key"):
    """For /web/search and /news/search, with the limits that Brave documents."""

    def answer(hit):
        query = query_of(hit)
        size, number = int(query["count"]), int(query["offset"])
        if hit.headers["X-Subscription-Token"] != key:
            return as_json({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422)
        if size > 20 or number > 9 or len(query["q"]) > 400 or len(query["q"].split()) > 50:
            return as_json({"error": {"code": "VALIDATION"}}, 422)
        results = [
            {"url": url, "title": title, "description": f"<strong>{escape(text)}</strong>"}
            for url, title, text in found[number * size :][:size]
        ]
        if hit.path.startswith("/news"):
            return as_json({"type": "news", "results": results})
        more = {"more_results_available": (number + 1) * size < len(found)}
        web = {"web": {"results": results}} if results else {}
        return as_json({"type": "search", "query": more} | web)

    return answer


def results_page(found):
    entries = "".join(
        f'<div class="result web-result"><h2><a href="/l/?uddg={quote(url, safe="")}&amp;rut=1">'
        f'{title}</a></h2><a class="result__snippet">{text}</a></div>'
        for url, title, text in found
    )
    ad = '<div class="result result--ad"><h2><a href="https://ads.example/">Buy</a></h2></div>'
    return f'<title>Results</title><div id="links">{ad}{entries}</div>'

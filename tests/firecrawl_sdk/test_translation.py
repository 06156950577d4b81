import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from api.firecrawl import extraction, requests
from api.firecrawl.fields import Fields
from lacewing.problems import Problem

NAMES = (
    "url urls query limit formats actions type selector selectors viewport headers timeout waitFor"
    " maxAge parsers proxy webhook events metadata delay includePaths crawlEntireDomain sitemap"
    " maxDiscoveryDepth scrapeOptions sources categories tbs includeDomains direction quality"
    " maxDepth excludePaths redactPII entities modes schema prompt tag key value jsonOptions script"
)
WORDS = "markdown screenshot attributes wait click scroll web github https://example.com/"
WORDS += " json changeTracking product executeJavascript https://example.com/*"

names = st.sampled_from(NAMES.split())
words = st.sampled_from(WORDS.split())
values = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 10**18) | st.sampled_from([0.5, ""]) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize(
    "translate",
    [
        requests.crawl_request,
        requests.batch_request,
        extraction.extract_request,
        requests.map_request,
        requests.search_requests,
    ],
)
@settings(max_examples=150)
@given(st.dictionaries(names, values, max_size=3))
def test_any_request_gives_options_or_a_problem(translate, fields):
    valid = {"url": "example.com", "urls": ["example.com"], "query": "moths", "schema": {"a": 1}}
    try:
        assert translate(Fields(valid | fields))
    except Problem as problem:
        assert problem.code.status == 400

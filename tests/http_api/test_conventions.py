"""What holds for every route. No worker is needed."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ulid import ULID

from api.access import PUBLIC, needs
from api.inputs import MAX_BODY_BYTES
from tests.http_api.helpers import client_of, closed_routes, problem

INVALID = "REQUEST::INVALID_PARAMETER"


def test_every_response_has_its_own_request_id(client):
    ids = [client.get(path).headers["X-Request-Id"] for path in ("/healthz", "/none", "/swagger")]
    assert len({ULID.from_str(request_id) for request_id in ids}) == 3


def test_doc_url_opens_on_this_server(client):
    page, _, anchor = problem(client.get("/v1/none"), "REQUEST::NOT_FOUND")["doc_url"].partition(
        "#"
    )
    assert page == "http://localhost:8000/errors"
    assert f'id="{anchor}"' in client.get(page).text


def test_a_wrong_method_lists_the_right_ones(client):
    response = client.put("/v1/scrape")
    problem(response, "REQUEST::METHOD_NOT_ALLOWED")
    assert response.headers["Allow"] == "GET, HEAD, OPTIONS, POST"


def test_every_route_refuses_an_unknown_query_parameter(app, client):
    # Only a worker knows the parameters of a typed site's resource.
    for method, path in set(closed_routes(app)) - {("GET", "/v1/sites/none/none")}:
        assert "`colour`" in problem(client.request(method, f"{path}?colour=1"), INVALID)["detail"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "nothing to scrape"),
        (b"{", "not valid JSON"),
        (b"url=example.test", "not valid JSON"),
        (b'{"url": "\xff"}', "not valid JSON"),
        (b'{"timeout": NaN}', "not valid JSON"),
        (b"[]", "must be a JSON object"),
        (b"null", "must be a JSON object"),
        (b'{"html": "\\ud800"}', "surrogate"),
        (b'{"html": "a", "html": "b"}', "given twice"),
        (b'{"html": "a", "extract": {"a": "b", "a": "i"}}', "given twice"),
        (b'{"html": "a", "blockAds": true, "block_ads": false}', "different values"),
        (b'{"html": "a", "formt": "text"}', "Did you mean `formats`"),
        pytest.param(b"[" * 300 + b"]" * 300, "nests deeper", id="deep"),
        pytest.param(b"[" * 100_000, "nests deeper", id="deeper"),
    ],
)
def test_a_bad_body_names_its_fault(client, body, words):
    assert words in problem(client.post("/v1/scrape", content=body), INVALID)["detail"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_is_read_as_shells_save_it_whatever_its_content_type(client, encoding):
    body = '{\r\n"größe": 1}\r\n'.encode(encoding)
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    response = client.post("/v1/scrape", content=body, headers=headers)
    assert "Unknown field `größe`" in problem(response, INVALID)["detail"]


def test_a_query_may_repeat_a_value_but_not_change_it(client):
    assert client.get("/v1/crawl?limit=1&limit=1").status_code == 200
    assert "given twice" in problem(client.get("/v1/crawl?limit=1&limit=2"), INVALID)["detail"]


def test_a_body_on_a_get_is_not_ignored(client):
    problem(client.request("GET", "/v1/crawl", json={"limit": 1}), INVALID)


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused(stack, chunked):
    body = b" " * (MAX_BODY_BYTES + 1)
    response = stack.client.post("/v1/scrape", content=iter([body]) if chunked else body)
    problem(response, "REQUEST::TOO_LARGE")


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner),
    max_leaves=6,
)
field_names = st.sampled_from(
    ["formats", "timeout", "extract", "actions", "render", "custom_headers", "image_process", "x"]
)


@given(st.binary() | st.dictionaries(field_names, json_values).map(json.dumps))
def test_no_body_crashes_the_api(app, body):
    problem(client_of(app).post("/v1/scrape", content=body), INVALID)


def test_a_crash_is_a_problem_that_keeps_its_cause_in_the_log(make_app, caplog):
    app = make_app()
    app.get("/crash")(needs(PUBLIC)(lambda: {}["the cause"]))
    response = client_of(app).get("/crash")
    request_id = problem(response, "SERVICE::INTERNAL")["request_id"]
    assert "the cause" not in response.text
    assert re.search(f"{request_id}.*the cause", caplog.text, re.DOTALL)


@pytest.mark.parametrize("library", ["scrapy", "prometheus_client"])
def test_the_api_starts_without_loading(library, redis_url, tmp_path):
    program = f"import sys, api.app; api.app.create_app(); sys.exit({library!r} in sys.modules)"
    settings = {"LACEWING_REDIS_URL": redis_url, "LACEWING_DATA_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env=settings, check=True)

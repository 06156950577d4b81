import json
import logging
import time
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from api.request_log.storage import first_id_at
from lacewing.scrubbing import hide
from lacewing.urls import without_credentials
from tests.accounts.team import SECRET, SHOP_LIST, bearer, samples, sign_up
from tests.harness.site import Reply, article, redirect
from tests.harness.waiting import wait_until
from tests.http_api.helpers import events_of, problem
from worker import logs


def trace_of(member, response):
    return member.get(f"/v1/requests/{response.headers['X-Request-Id']}").json()


def paths(member, **filters):
    return [item["path"] for item in member.get("/v1/requests", **filters).json()["items"]]


def test_a_trace_has_stages_hops_and_credits(team, site):
    site["/"], site["/there"] = redirect("/there"), article("There")
    member = team.member()
    trace = trace_of(member, member.post("/v1/scrape", url=site.url(), formats=["text"]))
    assert (trace["status"], trace["credits"], trace["key_id"]) == (200, 1, member.key_id)
    assert trace["options"] == {"url": site.url(), "formats": ["text"]}
    assert trace["stages"] == list(trace["timings"]) == ["queue", "scrape"]
    assert [(hop["url"], hop["status"]) for hop in trace["hops"]] == [
        (site.url(), 302),
        (site.url("/there"), 200),
    ]


def test_a_stream_is_logged_with_how_it_ended(team, site):
    member = team.member()
    stream = member.post("/v1/scrape/stream", url=site.url("/gone"))
    assert list(events_of(stream))[-1]["type"] == "error"
    trace = trace_of(member, stream)
    assert (trace["status"], trace["code"], trace["credits"]) == (200, "ERR::UPSTREAM::STATUS", 0)
    assert "404" in trace["detail"] and trace["url"] == site.url("/gone")


def test_each_slot_that_fails_is_logged_with_its_url_and_cause(team, site):
    site["/"] = article("Home")
    member, urls = team.member(), [site.url(), site.url("/Gone"), "ftp://example.com/"]
    trace = trace_of(member, member.post("/v1/scrape", urls=urls))
    causes = {failure["url"]: failure["detail"] for failure in trace["failures"]}
    assert causes.keys() == set(urls[1:]) and "404" in causes[urls[1]]
    assert causes[trace["url"]] == trace["detail"]
    assert paths(member, url="/gONE") == ["/v1/scrape"]


def test_an_extract_that_fails_is_logged_as_a_failure(team):
    member, unknown = team.member(), "https://no-such-site.example/a"
    alone = trace_of(member, member.post("/v1/extract", url=unknown))
    assert alone["code"].endswith("NO_MATCHING_SITE") and "no-such-site" in alone["detail"]
    entries = [{"url": unknown}, {"url": SHOP_LIST}, {"url": f"{SHOP_LIST}/none"}, {"url": 1}]
    failures = trace_of(member, member.post("/v1/extract", requests=entries))["failures"]
    assert {failure["url"] for failure in failures} == {unknown, f"{SHOP_LIST}/none", None}


def test_a_search_of_the_log_finds_any_spelling_and_not_itself(serve, site):
    member = sign_up(serve())
    member.post("/v1/crawl", url=site.url("/Caf%C3%A9"))
    for text in ("café", "CAFÉ", "caf%c3%a9"):
        assert paths(member, url=text) == ["/v1/crawl"]


def test_the_list_is_the_keys_own_unless_all_are_asked_for(serve):
    member = sign_up(serve())
    other = member.with_key()
    other.get("/v1/usage")
    assert paths(member, route="/v1/usage") == []
    assert paths(member, route="/v1/usage", all_projects=True) == ["/v1/usage"]
    assert paths(member, key_id=other.key_id) == ["/v1/usage"]
    cursor = member.get("/v1/requests", all_projects=True, limit=1).json()["next_cursor"]
    problem(member.get("/v1/requests", cursor=cursor), "REQUEST::INVALID_PARAMETER")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, ["/v1/batch/none", "/v1/crawl", "/v1/usage"]),
        ({"status": 202}, ["/v1/crawl"]),
        ({"method": "post"}, ["/v1/crawl"]),
        ({"url": "/docs"}, ["/v1/crawl"]),
        ({"failed": True}, ["/v1/batch/none"]),
        ({"hide_reads": True, "method": "GET"}, ["/v1/batch/none"]),
        ({"code": "not_found"}, ["/v1/batch/none"]),
        ({"since": "1h", "failed": False}, ["/v1/crawl", "/v1/usage"]),
        ({"until": "2020-01-01"}, []),
        ({"since": "9999-01-01T00:00:00Z"}, []),
    ],
    ids=str,
)
def test_filters(serve, site, filters, expected):
    member = sign_up(serve())
    member.get("/v1/usage")
    member.post("/v1/crawl", url=site.url("/docs"))
    member.get("/v1/batch/none")
    assert paths(member, **filters) == expected


def test_paging_gives_each_request_once(serve, monkeypatch):
    monkeypatch.setattr("api.request_log.storage._ENTRIES_AT_ONCE", 4)
    member = sign_up(serve())
    sent = [member.get("/v1/usage").headers["X-Request-Id"] for _ in range(25)]
    listed, query = [], {"limit": 10}
    for _ in range(3):
        page = member.get("/v1/requests", **query).json()
        listed += [item["id"] for item in page["items"]]
        query["cursor"] = page["next_cursor"]
    assert (listed, query["cursor"]) == (sent[::-1], None)


def test_what_is_past_retention_or_pushed_out_is_gone(serve):
    member = sign_up(serve(retention="1h", request_log_entries=3))
    old, recent = first_id_at(time.time() - 3700), first_id_at(time.time() - 60)
    problem(member.get(f"/v1/requests/{recent}"), "REQUEST::NOT_FOUND")
    problem(member.get(f"/v1/requests/{old}"), "REQUEST::BEYOND_RETENTION")
    problem(member.get("/v1/requests", cursor=f"{old}key"), "REQUEST::BEYOND_RETENTION")
    first, *_ = [member.get("/v1/usage") for _ in range(4)]
    assert trace_of(member, first)["code"] == "ERR::REQUEST::BEYOND_RETENTION"
    assert len(paths(member)) == 3


def test_another_api_finds_a_request_straight_after_its_answer(serve):
    member, other_api = sign_up(serve()), serve()
    request_id = member.get("/v1/usage").headers["X-Request-Id"]
    wait_until(
        lambda: other_api.get(f"/v1/requests/{request_id}", headers=bearer(member.key)).is_success
    )


def test_no_secret_can_be_read_back(team, site):
    site["/"] = article("Home")
    site["/refuse"] = lambda hit: Reply(f"<p>Access denied for {hit.headers['X-Token']}</p>", 403)
    member, host = team.member(), site.origin.removeprefix("http://")
    private = {"custom_headers": {"X-Token": "hush-header", "Cookie": "a=hush-cookie"}}
    hook = {"webhook_url": f"http://me:hush-hook@{host}/hook", "webhook_secret": "hush-signing"}
    url = f"http://me:hush-url@{host}/"
    typed = [url, f"me:hush-bare@{host}", f"http://me:hush#odd@{host}", f"http://me:a hush@{host}/"]
    typing = [{"type": "type", "selector": "input", "text": "hush-typed"}]
    cookies = [{"name": "a", "value": "hush-session", "url": site.url()}]

    answers = [
        member.post("/v1/scrape", url=url, **private),
        member.post("/v1/scrape", url=site.url("/refuse"), **private),
        member.post("/v1/scrape", url=url, actions=typing),
        member.post("/v1/scrape", urls=typed),
        member.post("/v1/scrape", url=typed[2]),
        member.post("/v1/scrape/stream", url=f"{url}gone"),
        member.get("/v1/scrape", url=url, custom_headers=json.dumps(private["custom_headers"])),
        member.get("/v1/map", url=url),
        member.post("/v1/extract", requests=[{"url": url}]),
        member.post("/v1/sessions", cookies=cookies),
        member.post("/v1/monitor", url=url, **private, **hook),
    ]
    for kind, subject in [
        ("crawl", {"url": url}),
        ("batch", {"urls": [*typed, site.url("/refuse")]}),
    ]:
        job = member.finish(f"/v1/{kind}", **subject, **private, **hook)["id"]
        parts = ["", "/results", "/tasks", "/events", "/skipped", "/deliveries"]
        answers += [member.get(f"/v1/{kind}/{job}{part}") for part in parts]
    # These have no secret of ours in their answers, but the log must not keep what was sent.
    member.post("/v1/scrape", url=site.url("/?token=hush-query"))
    member.post("/v1/scrape", html="<p>A page that says hush-html to its reader.</p>")
    member.get("/v1/usage", api_key=member.key)
    answers.append(member.request("DELETE", f"/v1/auth/keys/{member.key}"))
    member.get(f"/v1/crawl/{SECRET}")

    listed = member.get("/v1/requests", limit=1000)
    traces = [member.get(f"/v1/requests/{item['id']}") for item in listed.json()["items"]]
    for text in [team.log(), *(answer.text for answer in [*answers, listed, *traces])]:
        for secret in ("hush", member.key, SECRET):
            assert secret not in text, text[max(0, text.find(secret) - 300) :][:400]


@given(st.text(min_size=1, max_size=20), st.sampled_from(["", "/", "*", "!'()*", "@:$,"]))
def test_typed_text_is_hidden_however_a_url_escapes_it(tail, unescaped):
    password = f"admin{tail}"
    for escape in (quote, quote_plus):
        sent = escape(password, safe=unescaped).replace("~", "%7e")
        assert hide(f"/?u=admin&p={sent}", ["admin", password]) == "/?u=[hidden]&p=[hidden]"


@given(st.text(st.characters(exclude_characters="@\n"), max_size=30))
def test_a_password_goes_from_a_url_whatever_is_in_it(tail):
    assert without_credentials(f"https://me:p{tail}@host/a") == "https://host/a"


@pytest.mark.parametrize(
    "text",
    [
        "http://host:8000/@name",
        "http://[::1]:8000/@name",
        "https://host/a:b@c?to=d@e",
        "mailto:name@host",
        "http://host:8000 refused name@host",
        'a:not([href*="@"])',
    ],
)
def test_other_at_signs_stay(text):
    assert without_credentials(text) == text


def test_the_request_id_reaches_the_workers_log(team, site):
    site["/"] = article("Home")
    member = team.member()
    for response in (
        member.post("/v1/scrape", url=site.url()),
        member.post("/v1/batch", urls=[site.url()]),
    ):

        def processes(request_id=response.headers["X-Request-Id"]):
            lines = [json.loads(line) for line in team.log().splitlines() if request_id in line]
            return {(line["process"], line["account"]) for line in lines}

        wait_until(lambda: processes() == {("api", member.id), ("worker", member.id)})


def test_metrics_count_the_pages_and_errors_of_scrapes_and_jobs(team, site):
    site["/"] = article("Home")
    member, urls = team.member(), [site.url(), site.url("/gone")]
    before = samples(member)
    member.post("/v1/scrape", urls=urls)
    member.finish("/v1/batch", urls=urls)
    after = samples(member)
    for series in [
        ("pages_total", "request", "static"),
        ("pages_total", "job", "static"),
        ("errors_total", "ERR::UPSTREAM::STATUS", "request"),
        ("errors_total", "ERR::UPSTREAM::STATUS", "job"),
        ("request_seconds_count", "/v1/scrape"),
    ]:
        assert after[series] - before.get(series, 0) == 1, series
    assert after["workers",] == 1


def test_metrics_cover_every_api_and_show_the_queue(serve, site):
    member = sign_up(serve())
    serve().post("/v1/batch", json={"urls": [site.url()] * 3}, headers=bearer(member.key))
    wait_until(lambda: samples(member).get(("requests_total", "/v1/batch", "202")) == 1)
    found = samples(member)
    assert (found["queue_depth", "job_pages"], found["open_jobs",]) == (3, 1)


@pytest.mark.parametrize("formatter", [logs.JsonFormatter, logs.TextFormatter])
def test_a_log_line_is_one_line_with_no_secret_even_in_a_traceback(formatter):
    error = ValueError("at https://me:hush@host/?access_token=hush")
    text = "lw_live_hush\n\x1b[2J\ud800"
    record = logging.LogRecord("api", logging.ERROR, "", 0, text, (), (ValueError, error, None))
    first, *traceback = (written := formatter("api").format(record)).splitlines()
    assert "hush" not in written and "https://host/" in written
    assert first.isprintable() and all(line.startswith("  ") for line in traceback)

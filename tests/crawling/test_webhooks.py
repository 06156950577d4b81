import hmac
import json

import pytest

from tests.harness import jobs
from tests.harness.site import Reply, article, redirect
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until


@pytest.fixture(scope="module")
def stack():
    made = Stack({"LACEWING_WEBHOOK_NETWORKS": "127.0.0.1/32"})
    yield made
    made.close()


def deliveries(stack, job_id):
    return jobs.listed(stack, f"/v1/crawl/{job_id}/deliveries")


def test_an_event_is_signed_and_retried_under_one_id(stack, site, make_site):
    receiver = make_site()
    receiver["/hook"] = lambda hit: Reply(status=503 if len(receiver.hits) == 1 else 204)
    site["/"] = article("Home")
    hook = {"webhook_url": receiver.url("/hook"), "webhook_secret": "s3cret"}
    job_id = jobs.start(stack, url=site.url(), **hook)
    wait_until(lambda: len(deliveries(stack, job_id)) == 2)

    assert [(tried["status"], tried["attempt"]) for tried in deliveries(stack, job_id)] == [
        (503, 1),
        (204, 2),
    ]
    first, second = (json.loads(hit.body) for hit in receiver.hits)
    assert first["event_id"] == second["event_id"]
    assert (second["event"], second["job"]["status"]) == ("done", "completed")
    hit = receiver.hits[1]
    digest = hmac.new(b"s3cret", hit.body, "sha256").hexdigest()
    assert hit.headers["X-Lacewing-Signature"] == f"sha256={digest}"
    assert "s3cret" not in hit.body.decode() + json.dumps(jobs.status(stack, job_id))


def test_a_refused_address_is_an_error_at_once_and_no_redirect_reaches_it(stack, site, make_site):
    refused = make_site("127.0.0.2")
    answer = stack.client.post("/v1/crawl", json={"url": site.url(), "webhook_url": refused.url()})
    assert answer.json()["code"] == "ERR::REQUEST::ADDRESS_REFUSED"

    site["/hook"] = redirect(refused.url(), 307)
    job_id = jobs.start(stack, url=site.url(), webhook_url=site.url("/hook"))
    assert not wait_until(lambda: deliveries(stack, job_id))[0]["delivered"]
    assert not refused.hits


def test_a_start_is_told_first_and_each_event_has_the_callers_additions(stack, site):
    site["/"], site["/hook"] = article("Home"), ""
    hook = {
        "webhook_url": site.url("/hook"),
        "webhook_events": ["started", "completed"],
        "webhook_headers": {"x-token": "s3cret", "content-type": "text/plain"},
        "webhook_metadata": {"run": 7},
    }
    job_id = jobs.start(stack, url=site.url(), **hook)
    wait_until(lambda: len(deliveries(stack, job_id)) == 2)

    posts = [hit for hit in site.hits if hit.method == "POST"]
    assert [json.loads(hit.body)["event"] for hit in posts] == ["started", "done"]
    for hit in posts:
        assert json.loads(hit.body)["metadata"] == {"run": 7}
        assert hit.headers["X-Token"] == "s3cret"
        assert hit.headers.get_all("Content-Type") == ["application/json"]
    assert "s3cret" not in json.dumps(jobs.status(stack, job_id))


@pytest.mark.parametrize(
    ("headers", "sent"), [({}, "Basic dTrigqw="), ({"authorization": "Bearer t"}, "Bearer t")]
)
def test_a_webhooks_url_is_used_as_given(stack, site, headers, sent):
    path = "/hook?sp=%2Frun&sig=a%2Bb%3D"
    site["/"], site["/hook"] = article("Home"), ""
    url = site.url(path).replace("//", "//u:€@")
    jobs.start(stack, url=site.url(), webhook_url=url, webhook_headers=headers)
    (hit,) = wait_until(lambda: [hit for hit in site.hits if hit.method == "POST"])
    assert (hit.path, hit.headers["Authorization"]) == (path, sent)

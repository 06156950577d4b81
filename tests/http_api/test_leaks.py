"""Credentials reach only what they were given for, and neither the cache nor a log."""

import json
import subprocess
from base64 import b64decode

import pytest

from lacewing.scrubbing import scrub
from tests.harness import jobs
from tests.harness.site import Reply, article
from tests.harness.stack import LACEWING, OPEN_TO_TEST_SITES, environment
from tests.harness.waiting import wait_until


def account_page(hit):
    """Knows its user by a cookie first, which it sets after any other kind of login."""
    basic = b64decode(hit.headers.get("Authorization", "").removeprefix("Basic ")).decode()
    user = (
        hit.headers.get("Cookie", "").removeprefix("user=")
        or basic.partition(":")[0]
        or hit.headers.get("X-Api-Key")
        or hit.path.partition("?as=")[2]
    )
    headers = {"Set-Cookie": f"user={user}; Path=/"} if user else {}
    return Reply(article(user or "nobody"), headers=headers)


def as_user(url, user):
    return url.replace("//", f"//{user}:pw@")


def titles(pages):
    return [page["metadata"]["title"] for page in pages]


def batch(stack, urls, **options):
    job_id = jobs.start(stack, "batch", urls=urls, max_concurrency=1, **options)
    jobs.finished(stack, job_id)
    return sorted(jobs.results(stack, job_id), key=lambda line: line["index"])


def scrape(stack, **body):
    return stack.client.post("/v1/scrape", json=body).json()


@pytest.fixture(params=["batch", "scrape", "command"])
def read_list(request, stack):
    def read(urls, headers):
        if request.param == "batch":
            return batch(stack, urls, custom_headers=headers)
        if request.param == "scrape":
            return scrape(stack, urls=urls, custom_headers=headers)["results"]
        printed = subprocess.check_output(
            [*LACEWING, "batch", "-", "--custom-headers", json.dumps(headers)],
            input="\n".join(urls).encode(),
            env=environment(OPEN_TO_TEST_SITES | {"LACEWING_HOST_RPS": 10}),
        )
        return sorted(map(json.loads, printed.splitlines()), key=lambda line: line["index"])

    return read


def test_each_login_in_a_list_has_its_own_cookies(read_list, site):
    site["*"] = account_page
    urls = [as_user(site.url("/1"), "one"), as_user(site.url("/2"), "two"), site.url("/3")]
    assert titles(read_list(urls, {})) == ["one", "two", "nobody"]


def test_a_lists_credentials_go_to_its_first_origin_only(read_list, site, make_site):
    other = make_site()
    site["*"] = other["*"] = account_page
    headers = {"X-Api-Key": "owner", "Accept-Language": "fr"}
    pages = read_list([site.url("/1"), other.url("/2"), site.url("/3"), other.url("/4")], headers)
    assert titles(pages) == ["owner", "nobody"] * 2
    assert "without X-Api-Key" in pages[1]["warnings"][0] and not pages[0]["warnings"]
    assert other.hits[-1].headers["Accept-Language"] == "fr"


def test_a_retry_keeps_the_headers_to_the_first_batchs_origin(stack, site, make_site):
    other = make_site()
    site["*"] = article("Here")
    headers = {"Authorization": "Bearer hush", "Cookie": "id=hush"}
    first = jobs.start(stack, "batch", urls=[site.url(), other.url()], custom_headers=headers)
    jobs.finished(stack, first)
    again = stack.client.post(f"/v1/batch/{first}/retry").json()["id"]
    jobs.finished(stack, again)
    assert other.paths() == ["/", "/"]
    assert not any("hush" in str(hit.headers) for hit in other.hits)
    assert "without Authorization, Cookie" in str(jobs.results(stack, again)[0]["error"])


def test_no_logged_in_page_gets_into_the_cache(stack, site):
    site["*"] = account_page
    urls = [as_user(site.url("/1"), "one"), site.url("/in?as=two"), site.url("/me")]
    assert titles(batch(stack, urls, max_age=600)) == ["one", "two", "nobody"]
    logged_in, anonymous = (scrape(stack, url=url, max_age=600) for url in urls[::2])
    assert (anonymous["cached"], *titles([anonymous])) == (True, "nobody")
    assert not logged_in.get("cached")


def test_a_link_with_a_login_does_not_log_the_crawl_in(stack, site):
    site["*"] = account_page
    site["/"] = article("Home", as_user(site.url("/1"), "one"), "/2", "/3")
    job_id = jobs.start(stack, url=site.url(), max_concurrency=1)
    jobs.finished(stack, job_id)
    assert len(jobs.results(stack, job_id)) == 4
    assert not any(hit.headers["Cookie"] for hit in site.hits)


def test_a_field_named_render_error_does_not_keep_a_page_from_the_cache(stack, site):
    site["/"] = article("Here")
    options = {"url": site.url(), "extract_schema": {"render_error": "h1"}, "max_age": 600}
    scrape(stack, **options)
    assert scrape(stack, **options)["cached"]


@pytest.mark.parametrize(
    "secret",
    [
        *("?sig={}", "?a=1&auth={}", "#jwt={}", "?pwd={}", "?PHPSESSID={}", ";jsessionid={}"),
        *("?X-Amz-Signature={}", "?accessToken={}", "?user%5Bpassword%5D={}", "?code={}"),
        *("?ASPSESSIONIDQA={}", "?next=%2Fa%3Fapi_key%3D{}", "?next=/a?sid={}"),
    ],
)
def test_a_secret_in_a_url_is_hidden(secret):
    url = f"https://a.org/{secret}&page=2"
    assert scrub(url.format("hunter2")) == url.format("[hidden]")


def test_ordinary_parameters_stay():
    url = "https://a.org/?author=x&design=y&zip_code=1&keyword=z&bypass=1&inside=2&shipping=3"
    assert scrub(url) == url


def test_neither_log_has_a_secret_of_a_url_or_a_webhook(stack, site):
    site["*"] = article("Here")
    url = site.url("/?sig=hunter2&PHPSESSID=hunter2")
    answers = [stack.client.post("/v1/scrape", json={"url": url})]
    for hook in (hook_url := site.url("/T0/hunter2?x=hunter2"), hook_url.replace("http", "htp")):
        body = {"url": url, "webhook_url": hook}
        answers.append(stack.client.post("/v1/crawl", json=body))
    for answer in answers:
        path = f"/v1/requests/{answer.headers['X-Request-Id']}"
        wait_until(lambda path=path: stack.client.get(path).is_success)
        assert "hunter2" not in stack.client.get(path).text
    assert "sig=[hidden]" in stack.log() and "hunter2" not in stack.log()

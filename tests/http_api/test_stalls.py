"""Nothing that a caller or a page supplies holds a worker, and a stuck worker is replaced."""

import random
import signal

import psutil
import pytest

from tests.harness import jobs
from tests.harness.site import Reply, article
from tests.harness.waiting import wait_until

ENDLESS = "h6 ~ p ~ p ~ p ~ p ~ p ~ p"
LONG_PAGE = article("Long", text="</p><p>".join(f"Paragraph number {n}." for n in range(200)))
# On text that is random in a and b, RE2 cannot cache its states for these.
SLOW_PATTERNS = [f"a[ab]{{{990 - n}}}c" for n in range(10)]


def random_text(length, seed=0):
    return "".join(random.Random(seed).choices("ab", k=length))


def scrape(stack, **body):
    return stack.client.post("/v1/scrape", json=body)


@pytest.mark.parametrize(
    "options",
    [
        {"exclude_selectors": [ENDLESS]},
        {"include_selectors": [f"h1, {ENDLESS}"]},
        {"extract_schema": {"all": {"selector": "main", "fields": {"last": ENDLESS}}}},
    ],
)
def test_an_endless_selector_ends_with_its_timeout(stack, site, options):
    site["/"] = LONG_PAGE
    workers = stack.pids()
    failure = scrape(stack, url=site.url(), timeout=1, **options).json()
    assert failure["code"].endswith(("TOO_COMPLEX", "TIMEOUT"))
    assert scrape(stack, url=site.url(), exclude_selectors=["main p ~ p"]).is_success
    assert stack.pids() == workers


def test_in_a_batch_it_fails_only_its_own_pages(stack, site):
    site["/long"], site["*"] = LONG_PAGE, article("Short")
    urls = [site.url(path) for path in ("/long?1", "/long?2", "/a", "/b")]
    job_id = jobs.start(stack, "batch", urls=urls, exclude_selectors=[ENDLESS], timeout=3)
    jobs.finished(stack, job_id)
    lines = sorted(jobs.results(stack, job_id), key=lambda line: line["index"])
    assert [line["ok"] for line in lines] == [False, False, True, True]
    assert "selectors" in lines[0]["error"]["detail"]


@pytest.mark.timeout(20, func_only=True)
def test_braces_in_globs_do_not_multiply(stack, site):
    site["/"] = article("Home", "/abababa/x")
    globs = [f"/{'{a,b}' * 7}/{{x,{letter * 900}}}" for letter in "cdefghijklmnopqrstuv"]
    job = jobs.finished(stack, jobs.start(stack, url=site.url(), exclude_paths=globs))
    assert job["skipped"] == {"glob": 1}


def test_patterns_that_are_too_large_together_are_refused(stack, site):
    answer = stack.client.post(
        "/v1/crawl", json={"url": site.url(), "exclude_patterns": SLOW_PATTERNS * 10}
    )
    assert answer.is_client_error and "too complex together" in answer.text


@pytest.mark.parametrize("culprit", ["patterns", "robots"])
def test_links_that_are_slow_to_judge_fail_their_page(stack, site, culprit):
    site["/"] = article("Home", *(f"/{random_text(2000, seed)}" for seed in range(400)))
    options = {"exclude_patterns": SLOW_PATTERNS} if culprit == "patterns" else {}
    if culprit == "robots":
        rules = "".join(f"Disallow: /*abab{n}b*c\n" for n in range(20_000))
        site["/robots.txt"] = Reply(f"User-agent: *\n{rules}", content_type="text/plain")
    job_id = jobs.start(stack, url=site.url(), timeout=1, limit=1, sitemap="skip", **options)
    jobs.finished(stack, job_id, timeout=30)
    assert jobs.results(stack, job_id)[0]["error"]["code"].endswith(("TOO_COMPLEX", "TIMEOUT"))


def test_a_sitemap_that_is_slow_to_judge_is_cut_off(stack, site):
    urls = "".join(
        f"<url><loc>{site.url('/')}{random_text(2000, n)}</loc></url>" for n in range(400)
    )
    site["/sitemap.xml"] = Reply(f"<urlset>{urls}</urlset>", content_type="application/xml")
    site["/"] = article("Home")
    job_id = jobs.start(stack, url=site.url(), timeout=1, limit=2, exclude_patterns=SLOW_PATTERNS)
    assert jobs.finished(stack, job_id, timeout=30)["skipped"]["sitemap"] == 1


def test_slow_ignore_patterns_fail_their_page(stack, site):
    site["/"] = article("Before")
    first = jobs.finished(stack, jobs.start(stack, url=site.url()))["id"]
    site["/"] = article("After", text=random_text(90_000))
    patterns = [
        "|".join(f"a{other}{{990}}c{n}" for n, other in enumerate(["[ab]", "\\w", "."]))
    ] * 3
    job_id = jobs.start(stack, url=site.url(), since=first, ignore_patterns=patterns, timeout=1)
    jobs.finished(stack, job_id)
    assert jobs.results(stack, job_id)[0]["error"]["code"].endswith(("TOO_COMPLEX", "TIMEOUT"))


def test_the_supervisor_replaces_a_stuck_worker(make_stack, site):
    stack = make_stack({"LACEWING_STUCK_AFTER": 3})
    stuck = stack.pids()["worker-1"]
    psutil.Process(stuck).send_signal(signal.SIGUSR1)
    stack.wait_for("most recent call first")
    psutil.Process(stuck).suspend()
    wait_until(lambda: stack.pids()["worker-1"] != stuck)
    assert "worker-1 has been stuck for 3 s" in stack.log() and not psutil.pid_exists(stuck)
    site["/"] = article("Here")
    assert scrape(stack, url=site.url()).is_success

import threading
import zipfile
from datetime import timedelta
from itertools import islice

import pytest

import lacewing
from lacewing import Code, JobFailed, Problem
from lacewing.options.reading import ImageProcess
from tests.harness.site import article
from tests.harness.waiting import wait_until


@pytest.fixture
def held(site):
    """The home page links to one that does not answer until this is set."""
    released = threading.Event()
    site["/"] = article("Home", "/late")
    site["/late"] = lambda _: released.wait(60) and article("Late")
    yield released
    released.set()


def test_a_scrape_gives_the_page_that_read_gives(client, site):
    site["/"] = html = article("Köln \u2028 東京", "/next")
    page, read = client.scrape(site.url()), lacewing.read(html, site.url())
    assert type(page) is lacewing.Page
    assert (page.markdown, page.metadata, page.links) == (read.markdown, read.metadata, read.links)
    assert client.scrape_html(html, url=site.url()).links == read.links
    assert list(client.scrape_events(site.url()))[-1].data["markdown"] == read.markdown


def test_options_may_be_any_natural_python_value(client, site):
    site["/"] = article("Home")
    images = {"images": True, "image_format": "blob", "image_process": ImageProcess(max_width=9)}
    page = client.scrape(url=site.url(), formats={"text"}, timeout=timedelta(minutes=1), **images)
    assert page.text.startswith("Home") and page.images == []


def test_a_failure_is_raised_with_its_request(client, site):
    with pytest.raises(Problem) as raised:
        client.scrape(site.url("/gone"))
    assert (raised.value.code, raised.value.target_status) == (Code.STATUS, 404)
    assert client.request(raised.value.occasion.request_id).url == site.url("/gone")
    with pytest.raises(Problem, match="Did you mean `formats`"):
        client.scrape(site.url(), format="text")
    with pytest.raises(Problem, match="404"):
        list(client.scrape_events(site.url("/gone")))


def test_several_pages_a_map_and_a_search(client, site):
    site["/"] = article("Home", "/a")
    good, bad = client.scrape_many(map(site.url, ["/", "/gone"]))
    assert good.ok and good.metadata.title == "Home"
    assert (bad.ok, bad.error.code, bad.markdown) == (False, Code.STATUS, None)
    assert [link.url for link in client.map(site.url(), search="/a").links] == [site.url("/a")]
    assert [one.title for one in client.search("number", limit=2).results] == ["Page 0", "Page 1"]


def test_pages_come_while_the_crawl_runs(client, site, held):
    job = client.crawl(site.url())
    pages = job.pages()
    assert next(pages).metadata.title == "Home"
    with pytest.raises(TimeoutError):
        job.wait(timeout=0)
    held.set()
    [late] = pages
    assert (late.depth, late.citation["url"], job.report.status) == (1, site.url(), "completed")


def test_a_long_crawl_gives_each_line_once_and_its_failures_too(client, site, tmp_path):
    paths = [f"/p{n}" for n in range(120)]
    site["/"] = article("Home", *paths, "/gone", "/file.zip")
    site.pages.update({path: article(path) for path in paths})
    job = client.crawl(site.url())
    pages = list(job.pages())
    assert sorted(page.url for page in pages) == sorted(map(site.url, ["/", "/gone", *paths]))
    assert [page.target_status for page in pages if not page.ok] == [404]
    assert [page.url for page in job.pages(start=120)] == [page.url for page in pages[120:]]
    assert [skip.reason for skip in job.skipped()] == ["file_type"]
    assert next(client.jobs()).id == job.id
    job.export(tmp_path / "site.zip")
    assert sum(name.endswith(".md") for name in zipfile.ZipFile(tmp_path / "site.zip").namelist())
    site["/gone"] = article("Back")
    titles = [page.metadata.title for page in job.retry().pages()]
    assert (titles[0], titles[-1], len(titles)) == ("Home", "Back", 122)


def test_a_job_that_read_nothing_raises_its_cause_after_its_lines(client, site):
    pages = client.crawl(site.url()).pages()
    assert not next(pages).ok
    with pytest.raises(JobFailed) as raised:
        next(pages)
    assert (raised.value.target_status, raised.value.report.status) == (404, "failed")


def test_only_a_cancellation_by_someone_else_is_raised(client, site, held):
    job = client.crawl(site.url())
    wait_until(job.results)
    other = client.job(job.id)
    other.cancel()
    assert len(list(other.pages())) == 1
    with pytest.raises(JobFailed, match="cancelled after 1 "):
        list(job.pages())
    other.cancel(purge=True)
    with pytest.raises(Problem, match="NOT_FOUND"):
        job.refresh()


def test_events_go_on_after_an_id(client, site):
    site["/"], site["/a"] = article("Home", "/a"), article("A")
    first = list(client.crawl_events(site.url()))
    ids = [event.id for event in first if event.id]
    rest = list(client.job(first[0].data["id"]).events(after=ids[1]))
    assert [event.id for event in rest] == [*ids[2:], None]
    assert rest[-1].data["completed"] == 2


def test_a_batch_with_a_signed_webhook(client, site):
    site["/"], site["/hook"] = article("Home"), "Thanks"
    options = {"webhook_url": site.url("/hook"), "webhook_secret": "s"}
    options["idempotency_key"] = site.url()
    job = client.batch(iter([site.url(), "ftp://x"]), **options)
    assert client.batch([site.url(), "ftp://x"], **options).id == job.id
    assert job.wait().status == "partial"
    assert [task.state for task in job.tasks()] == ["completed", "failed"]
    assert wait_until(lambda: list(islice(job.deliveries(), 1)))[0].delivered
    hit = next(hit for hit in site.hits if hit.path == "/hook")
    signature = hit.headers["X-Lacewing-Signature"]
    assert lacewing.verify_webhook(hit.body, signature, "s")["event"] == "done"
    for body, given, secret in [
        (hit.body + b" ", signature, "s"),
        (hit.body, signature, "other"),
        (hit.body, None, "s"),
        (hit.body, "sha256=é", "s"),
        (hit.body, lacewing.webhooks.sign(hit.body, ""), ""),
    ]:
        with pytest.raises(Problem):
            lacewing.verify_webhook(body, given, secret)

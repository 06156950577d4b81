import base64
import io

import pytest
from PIL import Image

from crawler.fetching.state import Fetch
from crawler.scraping import NotModified, reader
from lacewing.options.reading import ImageProcess
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem
from lacewing.reading.source import Source
from tests.harness.site import Reply, article, redirect


def test_a_page(resident, site):
    site["/old"] = redirect("/new")
    site["/new"] = Reply(article("Moved"), headers={"ETag": '"v1"'})
    url = site.url("/old").replace("//", "//me:hunter2@")
    scraped = resident.run(resident.scraper.scrape(url, ScrapeOptions()))
    page = scraped.reading.page
    assert (page.url, page.requested_url) == (site.url("/new"), site.url("/old"))
    assert (page.strategy, page.target_status, page.credits) == ("static", 200, 1)
    assert page.markdown.startswith("# Moved")
    assert scraped.headers["etag"] == '"v1"'
    assert "hunter2" not in repr(scraped)


def test_not_modified_only_where_it_was_asked(resident, site):
    site["/"] = Reply(status=304)
    fetch = Fetch(timeout=30, validators={site.url(): {"If-None-Match": '"v1"'}})
    with pytest.raises(NotModified) as caught:
        resident.run(resident.scraper.scrape(site.url(), ScrapeOptions(), fetch))
    assert caught.value.url == site.url()
    with pytest.raises(Problem, match="304"):
        resident.scrape(site.url())


@pytest.mark.parametrize("status", [206, 300, 302, 404, 500])
def test_a_status_that_gives_no_whole_page_is_a_problem(resident, site, status):
    site["/"] = Reply(article("Part"), status=status, headers={"Content-Range": "bytes 0-9/9999"})
    with pytest.raises(Problem) as caught:
        resident.scrape(site.url())
    assert (caught.value.code, caught.value.target_status) == (Code.STATUS, status)


def test_retry_after_reaches_the_caller(resident, site):
    site["/"] = Reply("Slow down", status=429, headers={"Retry-After": "120"})
    with pytest.raises(Problem) as caught:
        resident.scrape(site.url())
    assert (caught.value.retry_after, caught.value.target_status) == (120, 429)


@pytest.mark.parametrize("heavy", [False, True])
def test_events_and_problems_are_the_same_from_a_child_process(resident, site, monkeypatch, heavy):
    monkeypatch.setattr(reader, "is_heavy", lambda source: heavy)
    site["/"] = article("Home")
    events = []
    scraping = resident.scraper.scrape(
        site.url(), ScrapeOptions(), observe=lambda kind, fields: events.append(kind)
    )
    assert resident.run(scraping).reading.page.markdown.startswith("# Home")
    assert events[0] == "stage"
    assert [kind for kind in events if kind != "stage"] == [
        "resolve",
        "parse",
        "classify",
        "select",
    ]
    with pytest.raises(Problem) as caught:
        resident.scrape(site.url("/missing"))
    assert caught.value.target_status == 404


def test_events_are_redacted_like_the_page(resident, site):
    site["/"] = article("Write to ann@example.com")
    events = {}
    options = ScrapeOptions(redact_pii=True)
    resident.run(resident.scraper.scrape(site.url(), options, observe=events.__setitem__))
    assert events["resolve"]["metadata"]["title"].startswith("Write to")
    assert "ann@" not in repr(events)


def png(width):
    file = io.BytesIO()
    Image.effect_noise((width, width), 50).save(file, "PNG")
    return Reply(file.getvalue(), content_type="image/png")


def with_images(*urls):
    tags = "".join(f'<img src="{url}" alt="A chart" width="600" height="400">' for url in urls)
    return article("Charts", text=f"Each of these charts shows a year of rainfall. {tags}")


def test_image_blobs_pass_the_same_checks_as_pages(resident, site, make_site, refused_site):
    other = make_site()
    good = [site.url("/a.png"), other.url("/b.png")]
    bad = [refused_site.url("/c.png"), "/closed.png", "/large.png", "/gone.png", "/text.png"]
    site["/"], site["/robots.txt"] = with_images(*good, *bad), "User-agent: *\nDisallow: /closed"
    site["/a.png"] = other["/b.png"] = site["/closed.png"] = png(100)
    site["/large.png"], site["/text.png"] = png(600), "no image"
    page = resident.scrape(
        site.url(),
        images=True,
        image_format="blob",
        max_image_size_kb=100,
        image_process=ImageProcess(format="jpeg", max_width=50),
        custom_headers={"X-Key": "k"},
    )
    assert sorted(image.url for image in page.images) == sorted(good)
    picture = Image.open(io.BytesIO(base64.b64decode(page.images[0].data)))
    assert (picture.format, picture.width) == ("JPEG", 50)
    assert [sum(url in warning for warning in page.warnings) for url in bad] == [1] * 5
    assert refused_site.hits == []
    assert "/closed.png" not in site.paths()
    assert (site.hits[-1].headers["X-Key"], other.hits[-1].headers["X-Key"]) == ("k", None)


def test_supplied_html_sends_no_headers_to_an_images_host(resident, site):
    options = ScrapeOptions(images=True, image_format="blob", custom_headers={"X-Key": "k"})
    source = Source(body=with_images(site.url("/a.png")))
    assert resident.run(resident.scraper.read(source, options)).reading.page.images == []
    assert site.hits[-1].headers["X-Key"] is None

"""Scrapy's own ways in: its commands, and plain Requests."""

import asyncio
import gc
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from scrapy import FormRequest, Request
from scrapy.http import Response

from crawler.fetching.state import Fetch
from crawler.fetching.transport import pool
from lacewing.problems import Code, Problem
from tests.harness.site import Reply, article, redirect
from tests.harness.waiting import wait_until

ROOT = Path(__file__).parents[2]


def scrapy(*arguments, **variables):
    return subprocess.run(
        [sys.executable, "-m", "scrapy", *map(str, arguments)],
        cwd=ROOT,
        env={**os.environ, "LACEWING_HOST_RPS": "0", "LACEWING_ALLOW_NETWORKS": "", **variables},
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )


def test_scrapy_crawl_page(site):
    site["/"] = article("Café")
    url = site.url().replace("//", "//me:hunter2@")
    done = scrapy("crawl", "page", "-a", f"url={url}", "-a", "formats=text", "-o", "-:jsonl")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["text"].startswith("Café")
    assert "hunter2" not in done.stdout + done.stderr
    assert "WARNING" not in done.stderr


def test_under_scrapyd_a_private_host_fails_the_crawl(site):
    done = scrapy("crawl", "page", "-a", f"url={site.url()}", "-a", "_job=1", "-o", "-:jsonl")
    assert (done.returncode, site.hits) == (1, [])
    assert json.loads(done.stdout)["error"]["code"] == Code.ADDRESS_REFUSED.wire_name


def test_a_bad_argument_is_named():
    done = scrapy("crawl", "page", "-a", "ulr=x")
    assert done.returncode == 1
    assert "Did you mean `url`?" in done.stderr
    assert "Traceback" not in done.stderr


def test_scrapy_shell(site):
    site["/"], site["/page"] = redirect("/page"), article("Shell")
    done = scrapy("shell", site.url(), "-c", "response.css('h1::text').get()")
    assert done.stdout.strip() == "Shell", done.stderr
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/", "/page"]


AUTHORS_SPIDER = """
import scrapy

class Author(scrapy.Spider):
    name = "author"

    async def start(self):
        for path in ("/old", "/closed"):
            yield scrapy.Request(self.home + path, cb_kwargs={"asked": path})

    def parse(self, response, asked):
        yield {"asked": asked, "text": response.text}
        yield response.follow("/next", self.parse, meta=response.meta, cb_kwargs={"asked": "next"})
"""


def test_an_authors_own_spider_is_held_to_the_same_rules(site, tmp_path):
    site["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    site["/old"] = Reply(status=301, headers={"Location": "/new", "Set-Cookie": "a=1"})
    site["*"] = lambda hit: f"{hit.path} {hit.headers['Cookie']}"
    (tmp_path / "author.py").write_text(AUTHORS_SPIDER)
    home = site.origin.replace("//", "//me:hunter2@")
    done = scrapy(
        *("runspider", tmp_path / "author.py", "-a", f"home={home}", "-o", "-:jsonl", "-LDEBUG"),
        LACEWING_ALLOW_NETWORKS="127.0.0.1/32",
    )
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"asked": "/old", "text": "/new a=1"},
        {"asked": "next", "text": "/next a=1"},
    ]
    assert "Disallow: /closed" in done.stderr
    assert "hunter2" not in done.stderr


def download(resident, request):
    return resident.run(resident.spider.crawler.engine.download_async(request))


def test_a_plain_request_is_guarded(resident, refused_site, tmp_path):
    (tmp_path / "file").write_text("secret")
    for url in (refused_site.url(), (tmp_path / "file").as_uri(), "data:,x"):
        with pytest.raises(Problem):
            download(resident, Request(url, meta={"dont_obey_robotstxt": True}))
    assert refused_site.hits == []


@pytest.mark.parametrize(("status", "then"), [(303, ("GET", b"")), (307, ("POST", b"a=1"))])
def test_a_form_follows_redirects_and_is_never_repeated(resident, site, status, then):
    site["/"], site["/done"] = redirect("/done", status), "done"
    site["/broken"] = Reply(status=500)
    download(resident, FormRequest(site.url(), formdata={"a": "1"}, cookies={"c": "2"}))
    assert (site.hits[-1].method, site.hits[-1].body) == then
    assert site.hits[-1].headers["Cookie"] == "c=2"
    download(resident, FormRequest(site.url("/broken"), formdata={"a": "1"}))
    assert site.paths().count("/broken") == 1


def test_a_plain_request_waits_out_a_busy_host(make_resident, site):
    request = Request(site.url(), meta={"download_timeout": 1})
    assert download(make_resident(host_rps=0.9), request).status == 404


def test_two_residents_share_a_loop_stay_open_and_listen_nowhere(
    make_resident, site, monkeypatch, tmp_path
):
    def listening():
        return {one.laddr for one in psutil.Process().net_connections() if one.status == "LISTEN"}

    monkeypatch.chdir(tmp_path)
    before = listening()
    first, second = make_resident(), make_resident()
    first.run(asyncio.sleep(0.1))
    assert first.fetch(site.url()).status == 404
    assert listening() == before
    assert first.spider.crawler.engine.running
    first.close()
    assert second.fetch(site.url()).status == 404


def test_nothing_of_a_fetch_is_kept(resident, site):
    def alive():
        gc.collect()
        return sum(isinstance(thing, Request | Response | Fetch) for thing in gc.get_objects())

    site["/a"], site["/b"] = redirect("/b"), Reply(status=500)
    resident.fetch(site.url("/a"))
    before = alive()
    for number in range(10):
        resident.fetch(site.url(f"/a?{number}"))
    assert alive() <= before


def test_idle_connections_are_bounded(resident, make_site, monkeypatch):
    monkeypatch.setattr(pool, "MAX_IDLE_CONNECTIONS", 2)
    sites = [make_site() for _ in range(4)]
    for site in sites:
        resident.fetch(site.url())

    def connected():
        ports = {one.raddr.port for one in psutil.Process().net_connections() if one.raddr}
        return [site.port in ports for site in sites]

    wait_until(lambda: connected() == [False, False, True, True])

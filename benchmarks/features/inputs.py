"""What the features work on. Each function fills the site, and returns the feature's argument.

An input of size N holds N different marks, and an answer is whole only if it has them all.
"""

import json
import re
from dataclasses import dataclass
from functools import partial
from uuid import uuid4

from benchmarks.features.interfaces import Command, Earlier
from examples.shop import layout
from lacewing import Client
from tests.formats.making import lines, pdf
from tests.harness.search import searxng
from tests.harness.site import Hit, Reply, Site, article
from tests.harness.waiting import wait_until

_PROSE = "The tide reaches the old harbour wall twice a day, and the boats float for five hours."
_LINKS_A_PAGE = 10


@dataclass(frozen=True)
class Bench:
    site: Site
    client: Client
    command: Command


def marks_in(answer: object) -> int:
    return len(set(re.findall(r"buoy(\d+)x", str(answer))))


def html_page(bench: Bench, size: int) -> str:
    return _at_root(bench, layout("Tides", _sections(size)))


def scripted_page(bench: Bench, size: int) -> str:
    script = f"<script>app.innerHTML = {json.dumps(_sections(size))}</script>"
    return _at_root(bench, f"<!doctype html><title>Tides</title><main id=app></main>{script}")


def pdf_file(bench: Bench, size: int) -> str:
    pages = [
        lines([f"{n * 40 + row}. {_PROSE} {_mark(n) * (row == 20)}" for row in range(40)], 50, 700)
        for n in range(size)
    ]
    return _at_root(bench, Reply(pdf(*pages), content_type="application/pdf"))


def linked_pages(bench: Bench, size: int) -> str:
    for n in range(size):
        children = range(n * _LINKS_A_PAGE + 1, min((n + 1) * _LINKS_A_PAGE + 1, size))
        text = "</p><p>".join(f"Note {row} on {_mark(n)}. {_PROSE}" for row in range(10))
        page = article(_mark(n), *(f"/{one}" for one in children), text=text)
        bench.site[f"/{n or ''}"] = partial(_unless_known, page)
    return bench.site.url()


def url_list(bench: Bench, size: int) -> list[str]:
    linked_pages(bench, size)
    return [bench.site.url(path) for path in bench.site.pages]


def sitemap(bench: Bench, size: int) -> str:
    entries = "".join(
        f"<url><loc>{bench.site.url('/' + mark)}</loc></url>" for mark in _marks(size)
    )
    bench.site["/sitemap.xml"] = Reply(f"<urlset>{entries}</urlset>", content_type="text/xml")
    return _at_root(bench, article("Home"))


def new_query(bench: Bench, size: int) -> str:
    """New, since a server caches its searches."""
    found = [(f"https://example.com/{mark}", mark, _PROSE) for mark in _marks(size)]
    bench.site["/search"] = searxng(found)
    return f"tide {uuid4().hex}"


def product_list(bench: Bench, size: int) -> str:
    """At a new URL, since a server caches typed pages."""
    cards = (f'<li class=card><a href="/products/{m}"><h2>{m}</h2></a></li>' for m in _marks(size))
    bench.site["/products"] = layout("All products", f"<ul>{''.join(cards)}</ul>")
    return f"https://shop.example/products?edition={uuid4().hex}"


def changed_monitor(bench: Bench, size: int) -> str:
    """The id of a monitor whose page has changed in each section since its baseline."""
    url = _at_root(bench, layout("Tides", _sections(size).replace("buoy", "post")))
    monitor = bench.client.create_monitor(url, paused=True).id
    bench.client.check_monitor(monitor)
    wait_until(lambda: bench.client.monitor(monitor).check_count)
    html_page(bench, size)
    return monitor


def finished_crawl(bench: Bench, size: int) -> str:
    return bench.client.crawl(linked_pages(bench, size), limit=size).wait().id


def earlier_crawls(bench: Bench, size: int) -> Earlier:
    job = finished_crawl(bench, size)
    return Earlier(bench.site.url(), job, bench.command.crawl_into(bench.site.url(), size))


def _unless_known(page: str, hit: Hit) -> Reply:
    is_known = "If-None-Match" in hit.headers
    return Reply(status=304) if is_known else Reply(page, headers={"ETag": '"1"'})


def _at_root(bench: Bench, page: str | Reply) -> str:
    bench.site["/"] = page
    return bench.site.url()


def _sections(count: int) -> str:
    return "".join(
        f"<h2>Day {n}</h2><p>{_PROSE} See <a href='/day/{n}'>the <b>table</b></a>.</p>"
        f"<ul><li>High water at {_mark(n)}</li><li>Low water at noon</li></ul>"
        for n in range(count)
    )


def _mark(number: int) -> str:
    return f"buoy{number}x"


def _marks(count: int) -> list[str]:
    return list(map(_mark, range(count)))

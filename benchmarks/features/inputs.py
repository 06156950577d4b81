"""What the features work on. Each function fills the site, and returns the feature's argument.

An input of size N holds N different marks, and an answer is whole only if it has them all.
"""

import json
import re
import zipfile
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow.parquet
import xlsxwriter

from benchmarks.features.interfaces import V2, Command, Earlier, Example
from examples.shop import layout
from lacewing import Client
from tests.formats.making import changed, lines, pdf
from tests.harness import model
from tests.harness.search import searxng
from tests.harness.site import Hit, Reply, Site, article
from tests.harness.waiting import wait_until

_PROSE = "The tide reaches the old harbour wall twice a day, and the boats float for five hours."
_LINKS_A_PAGE = 10
_MARK = re.compile(r"buoy\d+x")
_OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True)
class Bench:
    site: Site
    client: Client
    command: Command
    v2: V2


def marks_in(answer: object) -> int:
    if isinstance(answer, bytes) and answer.startswith(b"PAR1"):
        answer = pyarrow.parquet.read_table(BytesIO(answer)).to_pylist()
    elif isinstance(answer, bytes) and answer.startswith(b"PK"):
        with zipfile.ZipFile(BytesIO(answer)) as archive:
            answer = list(map(archive.read, archive.namelist()))
    return len(set(_MARK.findall(str(answer))))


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


def word_document(bench: Bench, size: int) -> str:
    return _at_root(bench, Reply(_docx(size), content_type=f"{_OFFICE}.wordprocessingml.document"))


def word_file(bench: Bench, size: int) -> Path:
    (path := bench.command.new_folder() / "tides.docx").write_bytes(_docx(size))
    return path


def workbook(bench: Bench, size: int) -> str:
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheet = book.add_worksheet()
        for n in range(size):
            sheet.write_row(n, 0, [_mark(n), n, n / 8, _PROSE])
    return _at_root(bench, Reply(file.getvalue(), content_type=f"{_OFFICE}.spreadsheetml.sheet"))


def card_list(bench: Bench, size: int) -> str:
    cards = (
        f'<li class=card><a href="/item/{n}"><h2>Float {_mark(n)}</h2></a>'
        f"<p class=price>£{n + 10}.75</p></li>"
        for n in range(size)
    )
    return _at_root(bench, layout("All floats", f"<ul>{''.join(cards)}</ul>"))


def example(bench: Bench, size: int) -> Example:
    floats = [{"name": f"Float {_mark(n)}", "price": n + 10.75} for n in range(2)]
    return Example(card_list(bench, size), {"floats": floats})


def product_pages(bench: Bench, size: int) -> str:
    """Only the declared product has the mark."""
    for n in range(size):
        offer = {"@type": "Offer", "price": f"{n + 10}.75", "priceCurrency": "GBP"}
        declared = {"@type": "Product", "name": f"Float {n}", "brand": _mark(n), "offers": offer}
        links = "".join(f"<a href=/{one}>More</a> " for one in _children(n, size))
        bench.site[f"/{n or ''}"] = (
            model.page(
                f"Float {n}",
                f"<h1>Float {n}</h1><p class=price>£{n + 10}.75</p><button>Add to basket</button>"
                f"<p>Float {n}. {_PROSE}</p>{links}"
                f"<script type=application/ld+json>{json.dumps(declared)}</script>",
            )
            .replace("href=/about", "href=/")
            .replace("href=/list/0", "href=/")
        )
    return bench.site.url()


def pages_for_model(bench: Bench, size: int) -> list[str]:
    """The model answers at once, so the time is Lacewing's own."""
    for n in range(size):
        bench.site[f"/{n}"] = article(f"Day {n}", text=f"High water at {_mark(n)}. {_PROSE}")
    bench.site[model.ROUTE] = lambda hit: model.completion(
        {"buoys": _MARK.findall(model.question(hit))}
    )
    return [bench.site.url(f"/{n}") for n in range(size)]


def linked_pages(bench: Bench, size: int) -> str:
    for n in range(size):
        text = "</p><p>".join(f"Note {row} on {_mark(n)}. {_PROSE}" for row in range(10))
        page = article(_mark(n), *(f"/{one}" for one in _children(n, size)), text=text)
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


def changed_monitor(bench: Bench, size: int, **conditions: Any) -> str:
    """The id of a monitor whose page has changed in each section since its baseline."""
    monitor = bench.client.create_monitor(_before_change(bench, size), paused=True, **conditions).id
    bench.client.check_monitor(monitor)
    wait_until(lambda: bench.client.monitor(monitor).check_count)
    html_page(bench, size)
    return monitor


def met_conditions(bench: Bench, size: int) -> str:
    return changed_monitor(
        bench, size, text_appears=_marks(10), text_disappears=["post0x"], only_additions=True
    )


def tracked_page(bench: Bench, size: int) -> str:
    """A page that has changed in each section since /v2 last read it."""
    bench.v2.track(_before_change(bench, size), size)
    return html_page(bench, size)


def finished_crawl(bench: Bench, size: int) -> str:
    return bench.client.crawl(linked_pages(bench, size), limit=size).wait().id


def earlier_crawls(bench: Bench, size: int) -> Earlier:
    job = finished_crawl(bench, size)
    return Earlier(bench.site.url(), job, bench.command.crawl_into(bench.site.url(), size))


def _before_change(bench: Bench, size: int) -> str:
    return _at_root(bench, layout("Tides", _sections(size).replace("buoy", "post")))


def _children(page: int, size: int) -> range:
    return range(page * _LINKS_A_PAGE + 1, min((page + 1) * _LINKS_A_PAGE + 1, size))


def _docx(size: int) -> bytes:
    added = "".join(f"<w:p><w:r><w:t>{_PROSE} {mark}</w:t></w:r></w:p>" for mark in _marks(size))
    body = b"<w:body>" + added.encode()
    return bytes(
        changed("minutes.docx", "word/document.xml", lambda xml: xml.replace(b"<w:body>", body))
    )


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

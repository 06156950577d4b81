"""From a site to a table or to typed data, by the command line and by the API."""

import csv
import json
from hashlib import md5

import openpyxl
from pyarrow import parquet

from lacewing import Client
from tests.command_line.conftest import lacewing
from tests.harness.site import article

__all__ = ["lacewing"]

PRICES = [6.5 + 1.75 * number for number in range(1, 25)]
KETTLE = '<h1>Kettle</h1><p class="price">€9.50</p><p>In stock</p><button>Add to basket</button>'


def cursor(number, size=3):
    return f"/rows?after={md5(bytes([number * size])).hexdigest()}" if number else "/rows"


def serve_rows(site, pages, size=3):
    """The later pages are marked as many sites mark them, and each can be sorted."""
    for page in range(pages):
        rows = "".join(f"<tr><td>{size * page + n}<td>row" for n in range(size))
        head = "<meta name=robots content=noindex><link rel=canonical href=/rows>" * bool(page)
        more = f"<a href={cursor(page + 1, size)}>Next</a>" * (page + 1 < pages)
        site[cursor(page, size)] = (
            f"{head}<h1>Rows</h1><table><tr><th><a href=?sort=id>id</a><th>kind{rows}</table>{more}"
        )


def test_a_shop_as_a_workbook_that_is_kept_once_edited(lacewing, shop_origin, tmp_path):
    command = "crawl", shop_origin, "--formats", "product", "-o", "shop.xlsx"
    assert lacewing(*command).returncode == 0
    book = openpyxl.load_workbook(tmp_path / "shop.xlsx")
    names, *rows = book.active.values
    assert sorted(row[names.index("price")] for row in rows) == PRICES
    book.active["A2"] = "mine"
    book.save(tmp_path / "shop.xlsx")
    assert "did not write" in lacewing(*command).stderr


def test_a_list_is_followed_to_its_end_and_nowhere_else(lacewing, site, tmp_path):
    def crawled_ids():
        lacewing("crawl", site.url("/rows"), "--paginate", "--formats", "records", "-o", "a.csv")
        with (tmp_path / "a.csv").open() as file:
            return [int(row["id"]) for row in csv.DictReader(file)]

    serve_rows(site, 8)
    assert crawled_ids() == list(range(24))
    assert [path for path in site.paths() if path != "/robots.txt"] == list(map(cursor, range(8)))
    # The old pages still answer, but a refresh must not join their rows to the new.
    serve_rows(site, 5, size=5)
    assert crawled_ids() == list(range(25))


def test_extract_and_a_typed_crawl_give_the_prices(lacewing, shop_origin, tmp_path):
    env = {"LACEWING_SITE_ORIGINS": f"shop.example={shop_origin}"}
    lacewing("extract", "shop.example", "products", "--paginate", "-o", "a.parquet", env=env)
    assert parquet.read_table(tmp_path / "a.parquet")["price"].to_pylist() == PRICES
    crawl = lacewing("crawl", f"{shop_origin}/products", "--typed", "--paginate", env=env)
    pages = [json.loads(line)["typed"] for line in crawl.stdout.splitlines()]
    assert [item["price"] for page in pages for item in page["data"]["products"]] == PRICES


def test_extract_falls_back_only_if_asked(lacewing, site):
    site["/kettle"] = KETTLE
    assert lacewing("extract", site.url("/kettle")).returncode == 1
    answer = json.loads(lacewing("extract", site.url("/kettle"), "--fallback").stdout)
    assert (answer["fallback"], answer["data"]["product"]["price"]) == (True, "9.50")


def test_the_api_falls_back_and_exports_tables(server, site, tmp_path):
    site["/kettle"], site["/news"] = KETTLE, article("News")
    serve_rows(site, 3)
    with Client(str(server.client.base_url)) as client:
        urls = map(site.url, ["/kettle", "/news", "/gone"])
        kettle, news, gone = client.extract_many(urls, fallback=True)
        assert (kettle.data["product"]["price"], kettle.credits) == ("9.50", 1)
        assert (news.data["article"]["title"], gone.status) == ("News", "error")
        job = client.crawl(site.url("/rows"), paginate=True, typed=True, formats=["records"])
        job.wait()
        job.export(tmp_path / "rows.parquet")
        job.export(tmp_path / "pages.parquet", rows="pages")
    assert parquet.read_table(tmp_path / "rows.parquet")["id"].to_pylist() == list(range(9))
    assert parquet.read_table(tmp_path / "pages.parquet")["typed"].to_pylist() == [None] * 3
    refused = server.client.get(f"/v1/crawl/{job.id}/export?format=csv&rows=products")
    assert "`product` in `formats`" in refused.json()["detail"]

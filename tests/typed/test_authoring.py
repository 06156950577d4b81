"""What a site's author writes with, and what a mistake is met with."""

import asyncio
import json
import sys
from contextlib import aclosing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from lacewing.problems import Code, Problem
from lacewing.reading.pipeline import parse
from lacewing.reading.source import Source
from sites import registry
from sites.authoring import Article, ItemList, ListItem, Product, Site, WebPage, resource
from sites.authoring.page import READING
from sites.catalog.entries import Address
from sites.describing import describe
from sites.scraping.extracting import extract
from sites.scraping.extractors import Extractors
from sites.scraping.fetching import FetchedPage
from tests.typed.conftest import OWN_SITES, fruit

URL = "https://a.example/shop/x"


def page_of(html):
    document = parse(Source(body=f"{html}<p>Some words.</p>", url=URL), READING)
    return WebPage(document, Address(url=URL, template="", params={}, locale=None))


def declaring(item):
    return page_of(f'<script type="application/ld+json">{json.dumps(item)}</script>')


def test_reading_elements():
    page = page_of(
        "<html lang=de><div class=a>One<br>t<b>w</b>o<script>x</script><sup>1</sup>"
        "<div class=a><a href=../b>three</a></div></div>"
    )
    outer = page.first(".a")
    assert outer.text() == "One two1 three"
    assert outer.text(without="sup, div") == "One two"
    assert outer.texts(".a, div") == ["three"]
    assert len(outer.children()) == 5
    assert outer.link("a") == "https://a.example/b"
    assert page.markdown(".a .a") == "[three](https://a.example/b)"
    assert "three" not in outer.markdown(without="a, .a .a")
    assert page.attribute("lang", "html") == "de"
    assert page.response.xpath("//a/text()").get() == "three"
    assert (page.text("h6"), page.link("h6"), page.number("h6"), page.json("h6")) == (
        "",
        "",
        None,
        None,
    )


@pytest.mark.parametrize(
    ("text", "decimal", "number"),
    [
        ("$1,299.50 each", ".", 1299.5),
        ("1.299,50 €", ",", 1299.5),
        ("1&nbsp;299,5", ",", 1299.5),
        ("CHF 1’299.–", ".", 1299),
        ("₹1,23,456", ".", 123456),
        ("Rs.450", ".", 450),
        ("$.99", ".", 0.99),
        ("−3 °C", ".", -3),
        ("SKU-12", ".", 12),
        ("Page 2.", ".", 2),
        ("sold out", ".", None),
        ("12,50", ".", ValueError),
        ("1.299,50", ".", ValueError),
    ],
)
def test_numbers(text, decimal, number):
    page = page_of(f"<i>{text}</i>")
    if number is ValueError:
        with pytest.raises(ValueError, match="decimal="):
            page.number("i", decimal=decimal)
    else:
        assert page.number("i", decimal=decimal) == number


def test_json_ld_in_its_many_shapes():
    article = {
        "@type": ["NewsArticle"],
        "headline": "Tea &amp; cake",
        "author": [{"@id": "#desk"}, "A reader", {"@type": "Person", "name": ""}],
        "image": [{"@type": "ImageObject", "url": "/tea.jpg"}, "/cake.jpg"],
        "datePublished": "2026-03-04",
        "wordCount": 3,
    }
    desk = {"@id": "#desk", "@type": "NewsMediaOrganization", "name": "The desk"}
    found = declaring({"@graph": [desk, article]}).declared(Article, article_body="Text")
    assert (found.headline, found.image) == ("Tea & cake", "https://a.example/tea.jpg")
    assert [(one.at_type, one.name) for one in found.author] == [
        ("Organization", "The desk"), ("Person", "A reader"),
    ]  # fmt: skip
    assert found.date_published.isoformat() == "2026-03-04"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("January 5, 2024", "2024-01-05"),
        ("20240105", "2024-01-05"),
        ("2024-01-05T10:00:00.25+0200", "2024-01-05T10:00:00.250000+02:00"),
        (1704448800, "2024-01-05T10:00:00+00:00"),
        ("2024", None),
    ],
)
def test_dates(written, read):
    article = {"headline": "Tea", "article_body": "Text", "date_published": written}
    found = Article(**article).date_published
    assert (found and found.isoformat()) == read


def test_markdown_of_a_part_of_a_table_or_of_code():
    page = page_of("<table><tr><td>a<td>b<tr><td>c<td>d</table><pre><code>if x:\n  y</code></pre>")
    assert page.markdown("tbody") == page.markdown("table")
    assert page.markdown("tr").replace("|", " ").replace("-", " ").split() == ["a", "b"]
    assert page.markdown("code") == "```\nif x:\n  y\n```"


def test_a_site_that_a_child_cannot_load_is_extracted_all_the_same():
    class Unlisted(Site):
        domain = "a.example"

        @resource("/shop/{slug}")
        def product(self, page: WebPage) -> Product:
            return Product(name=page.text("h1"))

    async def read():
        found = FetchedPage(Source(body="<h1>Mug</h1><p>Some words.</p>", url=URL), credits=1)
        async with aclosing(Extractors(registry.find_site)) as extractors:
            address = describe(Unlisted).entry.address_at(URL)
            return await extractors.read(Unlisted(), address, found, 60)

    assert asyncio.run(read()).data["product"]["name"] == "Mug"


def test_stuck_pages_do_not_keep_another_from_being_extracted(monkeypatch):
    monkeypatch.setenv("LACEWING_SITES_PATH", str(OWN_SITES))
    (site,) = registry.sites_in(registry.import_folder(OWN_SITES / "orchard"))
    address = describe(site).entry.address_at("https://orchard.example/brambles/1")

    def read(extractors, name):
        found = FetchedPage(Source(body=fruit(name), url=address.url), credits=1)
        return asyncio.create_task(extractors.read(site(), address, found, 60))

    async def read_behind_two():
        async with aclosing(Extractors(registry.find_site)) as extractors:
            stuck = [read(extractors, "Dormant") for _ in range(2)]
            extracted = await read(extractors, "Blackberry")
            assert all(task.cancel() for task in stuck)
            await asyncio.wait(stuck)
            return extracted

    assert asyncio.run(read_behind_two()).data["bramble"]["name"] == "Blackberry"


def test_microdata():
    found = page_of(
        '<div itemscope itemtype="https://schema.org/Product"><b itemprop=name>Mug</b>'
        '<p itemprop=offers itemscope itemtype="https://schema.org/Offer">'
        "<meta itemprop=price content=4.50>"
        '<link itemprop=availability href="https://schema.org/InStock"></div>'
    ).declared(Product)
    assert (found.name, found.offers[0].price, found.offers[0].availability) == (
        "Mug",
        4.5,
        "InStock",
    )


NAMES = st.sampled_from(["@id", "@type", "name", "url", "offers", "price", "brand", "image"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "#a", "Offer", "1.5", "/x"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4),
)


@given(st.dictionaries(NAMES, VALUES))
def test_any_declaration_is_valid_or_refused(item):
    with suppress(ValidationError):
        found = declaring(item | {"@type": "Product", "name": "Mug"}).declared(Product)
        assert all(url.startswith("https://") for url in found.image)


class Sketch(Site):
    domain = "a.example"

    @resource("/app")
    def links(self, page: WebPage) -> ItemList:
        return [ListItem(name=name, url=page.url) for name in page.json("#data") or []]

    @resource("/api")
    def from_json(self, page: WebPage) -> Product:
        return page.json()

    @resource("/changed")
    def changed(self, page: WebPage) -> Product:
        product = Product(name="Mug")
        product.image = ["mug.jpg"]
        return product


def extracted(path, body):
    address = describe(Sketch).entry.address_at(f"https://a.example{path}")
    return extract(Sketch(), Source(body=body, url=address.url), address).data


def test_a_shell_is_read_only_if_its_scripts_hold_the_data():
    shell = '<div id="root"></div><script src="/app.js"></script>'
    data = '<script id="data" type="application/json">["Mug"]</script>'
    assert extracted("/app", shell + data)["links"][0]["name"] == "Mug"
    with pytest.raises(Problem) as raised:
        extracted("/app", shell)
    assert (raised.value.code, "needs_browser" in raised.value.hint) == (Code.EMPTY, True)


def test_whatever_is_returned_is_validated():
    assert extracted("/api", '{"name": "Mug", "sku": 7}')["from_json"]["sku"] == "7"
    with pytest.raises(Problem, match="`nmae`"):
        extracted("/api", '{"name": "Mug", "nmae": "Mug"}')
    with pytest.raises(Problem, match=r"`image\.0`"):
        extracted("/changed", "<p>Some words.</p>")


SOUND = """\
from sites.authoring import *

class Mine(Site):
    domain = "mine.example"

    @resource("/{slug}")
    def thing(self, page: WebPage) -> Product: ...
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    def load(**spiders):
        for name, source in spiders.items():
            (tmp_path / name).mkdir()
            (tmp_path / name / "spider.py").write_text(source)
        monkeypatch.setenv("LACEWING_SITES_PATH", str(tmp_path))
        return registry.installed.__wrapped__()

    return load


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("class Mine", "clas Mine", "SyntaxError"),
        ("from sites", "import absent\nfrom sites", "'absent' (spider.py, line 1)"),
        ('"mine.example"', '"https://mine.example"', "must be a host name"),
        ("domain =", "host =", "no subclass of Site with a `domain`"),
        ("domain =", 'name = "Mine"\n    domain =', "`title`"),
        ("domain =", "version = 2\n    domain =", "`version`"),
        ("def thing", "def title", 'name="title"'),
        (" -> Product", "", "return annotation"),
        ('("/{slug}")', "", "needs a URL pattern"),
        ('"/{slug}"', '"/{slug}", ttl="1h", max_ttl="1m"', "not between"),
        ('"/{slug}"', 'Url("/{slug}", paging=print)', "no resource that is a list"),
        ('"/{slug}"', 'Url("/{slug}", also=["/{id}"])', "must have the parameters"),
        ("mine.example", "first.example", "already serves"),
    ],
)
def test_a_broken_site_is_reported_and_harms_no_other(installed, right, wrong, said):
    found = installed(a=SOUND.replace("mine.", "first."), b=SOUND.replace(right, wrong))
    (broken,) = found.broken
    assert said in broken.error
    assert broken.source.endswith("b")
    assert {"first.example", "en.wikipedia.org"} <= found.sites.keys()


def test_a_users_site_extends_and_replaces_a_shipped_one(installed):
    found = installed(
        mine="from sites.wikipedia.spider import Wikipedia\n"
        "class Mine(Wikipedia):\n    domain, version = 'en.wikipedia.org', '7.0.0'"
    )
    entry = found.catalog.site("de.wikipedia.org")
    assert (entry.version, len(entry.resources), found.broken) == ("7.0.0", 3, [])


def test_a_package_brings_a_site_by_its_entry_point(installed, tmp_path_factory, monkeypatch):
    packages = tmp_path_factory.mktemp("packages")
    (packages / "packaged_site.py").write_text(SOUND)
    (about := packages / "packaged_site-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: packaged-site\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[lacewing.sites]\nmine = packaged_site:Mine\n")
    monkeypatch.syspath_prepend(packages)
    assert installed().sites["mine.example"] is sys.modules.pop("packaged_site").Mine

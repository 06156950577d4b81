"""What is taken for a link, a mark for robots, or a link that changes something."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.policy.destructive import destructive_refusal
from crawler.policy.order import RANKS, CrawlOrder
from crawler.policy.robots_tags import robots_directives
from lacewing.options.reading import ReadingOptions
from lacewing.reading.pipeline import read_source
from lacewing.reading.source import Source

SITE = "https://a.test"


def links_in(body, content_type="text/html"):
    source = Source(body=f"Some text.\n{body}", url=f"{SITE}/d/", content_type=content_type)
    return [url.removeprefix(SITE) for url in read_source(source, ReadingOptions()).links]


@pytest.mark.parametrize(
    ("markup", "links"),
    [
        ("<tr><b onClick='document.location = \"x\"'>", ["/d/x"]),
        ("<b onclick=\"window.open('/x', '_blank')\">", ["/x"]),
        ("<b onclick=\"location.assign('?p=2')\">", ["/d/?p=2"]),
        ("<b onclick=\"show(3, 'x.html')\">", ["/d/x.html"]),
        ("<a href=\"javascript:popup('x.htm')\">x</a>", ["/d/x.htm"]),
        ("<table><tr data-href='/x'><td data-href='/share'>", ["/x"]),
        ("<b onclick=\"location='/item/' + id\">", []),
        ("<b onclick=\"if (confirm('Sure?')) location='/x'\">", []),
        ("<b onclick=\"fetch('/like.html')\">", []),
        ("<b onclick=\"location='javascript:x()'\">", []),
        ("<select><option value='/x'><option value='2'></select>", ["/x"]),
        ("<select name=to><option value='x.html'></select>", ["/d/x.html"]),
        ("<select onchange='location=this.value'><option value='x.php'></select>", ["/d/x.php"]),
        ("<select name=disk><option value='/dev/sda'></select>", []),
        ("<select onchange='this.form.submit()'><option value='/x'></select>", []),
        ("<iframe data-src='/x' srcdoc=\"<a id=a href='y'>y</a>\"></iframe>", ["/x", "/d/y"]),
        ("<object data='x.html'></object><embed src='y.pdf'>", ["/d/x.html", "/d/y.pdf"]),
        ("<link rel='Prev' href='/x'><link rel=stylesheet href='/s'>", ["/x"]),
        ("<link rel=alternate hreflang=de type='application/rss+xml' href='/feed'>", []),
    ],
)
def test_a_whole_url_that_a_control_goes_to_is_a_link(markup, links):
    assert links_in(markup) == links


def test_plain_text_has_markdown_links_and_lines_that_are_urls():
    text = f"- [A](a.md): about\n- {SITE}/b\nCall f[0](x, y) at {SITE}/c."
    assert links_in(text, "text/plain") == ["/d/a.md", "/b"]


@given(st.lists(st.sampled_from(["location", "=", "'", "(", ")", "a.html", "/", "+", "#"])))
def test_any_handler_gives_only_web_links(pieces):
    script = "".join(pieces)
    markup = f'<b onclick="{script}"><select onchange="{script}"><option value="{script}">'
    assert all(link.startswith(("/", "https://")) for link in links_in(markup))


@pytest.mark.parametrize(
    ("meta", "header", "directives"),
    [
        ({"robots": "NoIndex, follow"}, "", {"noindex"}),
        ({"lacewing": "none", "googlebot": "all"}, "", {"noindex", "nofollow"}),
        ({"googlebot": "noindex", "description": "none"}, "", set()),
        ({"robots": "max-image-preview: none, noimageindex"}, "", set()),
        ({}, "max-snippet: 20, nofollow", {"nofollow"}),
        ({}, "unavailable_after: 25 Jun 2010 15:00:00 PST, noindex", {"noindex"}),
        ({}, "googlebot: noindex, nofollow", set()),
        ({}, "otherbot: nofollow, Lacewing: noindex", {"noindex"}),
    ],
)
def test_only_the_marks_that_are_for_us_count(meta, header, directives):
    assert robots_directives(meta, header) == directives


@pytest.mark.parametrize(
    "path",
    [
        *("/orders/7/delete", "/orders/delete/7", "/unsubscribe?list=3", "/o?action=remove&id=1"),
        *("/delete_item.php?id=3", "/user/deleteAccount", "/orders/7/cancel/", "/cart?del=3"),
        *("/Account/Deactivate", "/?add-to-cart=9", "/p?do=x&_wpnonce=1f", "/konto/l%C3%B6schen"),
        *("/orders/delete-order-7", "/wishlist/remove_from_list?id=3", "/cancel-my-plan"),
    ],
)
def test_a_url_that_names_an_action_is_destructive(path):
    assert destructive_refusal(SITE + path)


@pytest.mark.parametrize(
    "path",
    [
        *("/orders/7", "/help/how-to-delete-an-order", "/orders?status=cancelled", "/presets"),
        *("/cancellation-policy", "/deleted", "/removals/", "/delivery", "/del/rio", "/archive"),
    ],
)
def test_a_url_that_only_mentions_one_is_not(path):
    assert not destructive_refusal(SITE + path)


def test_a_links_text_can_name_the_action():
    texts = ["Delete", "Cancel my order", "Remove item #3", "Cancel", "How to delete an order"]
    assert [bool(destructive_refusal(f"{SITE}/x", text)) for text in texts] == [1, 1, 1, 0, 0]


def test_the_seeds_version_and_language_come_first_and_then_the_newest():
    order = CrawlOrder(f"{SITE}/en/4.2/", "en", [])
    paths = ["/en/4.2/a", "/de/4.2/a", "/en/5.10/a", "/en/5.2/a", "/en/v1/a", "/en/next/a"]
    ranks = [order.rank(SITE + path) for path in paths]
    assert ranks == sorted(set(ranks))
    assert ranks[0] == 0 == order.rank(f"{SITE}/2024/05/12") == order.rank(f"{SITE}/en/stable/a")
    assert ranks[-1] < RANKS

"""What is read from a rendered page, and in which order."""

import pytest

from tests.harness.site import Reply
from tests.rendering.helpers import PROSE, html, in_order, shell


def test_shadow_roots_and_same_origin_frames_are_read(browser, site, make_site):
    other = make_site()
    other["/"] = html("<p>From another origin</p>")
    site["/inner/frame"] = shell("app.innerHTML = `<p>In the frame <a href='more'>more</a></p>`")
    site["/"] = html(
        "<my-card><b slot='name'>Slotted</b><i>Unslotted</i></my-card><my-card></my-card>"
        f"<iframe src='/inner/frame'></iframe><iframe src='{other.url()}'></iframe><p>The end</p>",
        """customElements.define('my-card', class extends HTMLElement {
             connectedCallback() {
               this.attachShadow({ mode: 'open' }).innerHTML =
                 '<p>Shadow of <slot name="name">nobody</slot></p>';
             }
           })""",
    )
    assert browser.text(site.url()).split("\n\n") == [
        "Shadow of **Slotted**",
        "Shadow of nobody",
        f"In the frame [more]({site.url('/inner/more')})",
        "The end",
    ]


def test_newlines_that_a_style_sheet_shows_are_kept(browser, site):
    site["/"] = html(
        "<div class=post>First line\nSecond line\n\nNext <b>one\nsentence</b></div>",
        style=".post{white-space:pre-wrap} b{white-space:nowrap}",
    )
    for mode in ("dynamic", "union"):
        text = browser.text(site.url(), mode=mode)
        assert text == "First line  \nSecond line\n\nNext **one sentence**", mode


def test_what_css_hides_stays_out_but_tabs_and_folds_are_content(browser, site):
    site["/"] = html(
        f"""<p>{PROSE} <span class=a>Inline secret</span></p><p class=a>Display secret</p>
            <p class=b>Visibility secret</p><p class=c>Off-screen secret</p>
            <div class=a role=dialog id=modal>Dialog secret</div>
            <button aria-controls=modal>Open</button><button aria-controls=x9>Two</button>
            <div class=a id=x9>Controlled panel</div><div class=a role=tabpanel>Tab panel</div>
            <details><summary>Summary</summary><p>Folded text</p></details>
            <p class='hidden wide'>RenderedPage by a wider rule</p><p class=d>Fades in</p>""",
        style=".a{display:none} .b{visibility:hidden} .c{position:absolute;left:-9999px}"
        ".hidden{display:none} .hidden.wide{display:block} .d{opacity:0}",
    )
    text = browser.text(site.url())
    assert "secret" not in text
    assert in_order(text, "Controlled", "Tab panel", "Folded text", "wider rule", "Fades in")


def test_reading_order_is_measured(browser, site):
    def boxes(style, *children):
        inside = "".join(f"<div style='{css}'>{text}</div>" for text, css in children)
        return f"<section style='{style}'>{inside}</section>"

    def at(left, top):
        return f"position:absolute;left:{left}px;top:{top}px;width:200px;height:40px"

    cell = "grid-column:{};grid-row:{}".format
    site["/"] = html(
        boxes("display:flex", ("n03", "order:3"), ("n01", "order:1"), ("n02", "order:2"))
        + boxes("display:flex;flex-direction:column-reverse", ("n05", ""), ("n04", ""))
        + boxes("display:flow-root", ("n07", "float:right"), ("n06", "float:left"))
        + boxes(
            "display:grid;grid-template-columns:1fr 1fr", *((f"n{n:02}", "") for n in range(8, 12))
        )
        + boxes("columns:2", *((f"n{n}", "") for n in range(12, 16)))
        + boxes("display:flex;direction:rtl", ("n16", ""), ("n17", ""))
        + boxes(
            "display:grid",
            *(("n18", cell(1, 1)), ("n19", cell(1, 2)), ("n20", cell(2, 1)), ("n21", cell(2, 2))),
        )
        + boxes(
            "position:relative;height:200px",
            *(("n24", at(300, 0)), ("n22", at(0, 0)), ("n25", at(300, 70)), ("n23", at(0, 50))),
        )
    )
    events = {}
    page = browser.page(
        site.url(),
        mode="dynamic",
        observe=events.__setitem__,
        extract={"first": "section > :first-child"},
        formats=["markdown", "raw_html"],
    )
    assert page.markdown.split() == [f"n{number:02}" for number in range(1, 26)]
    assert events["parse"]["reading_order_measured"] and events["parse"]["dom_order_differs"]
    assert page.extracted == {"first": "n03"}
    assert "data-lacewing" not in page.raw_html


def test_odd_text_and_markup_survive(browser, site):
    script = r"""app.append('Half an emoji \ud83d, <b>typed</b> & Grüße 日本');
                 app.append(document.createElement('form'));
                 app.lastChild.innerHTML = '<input name=childNodes><input name=matches>Form';"""
    latin = shell(script.replace("日本", r"\u65e5\u672c")).encode("cp1252")
    site["/"] = Reply(latin, content_type="text/html; charset=windows-1252")
    page = browser.page(site.url(), formats=["text"])
    assert page.text == "Half an emoji \ufffd, <b>typed</b> & Grüße 日本\n\nForm"


def test_words_that_css_sets_apart_do_not_run_together(browser, site):
    site["/"] = html(
        "<div style='display:flex'><b>Price</b><i>12</i></div><x-row>One</x-row><x-row>Two</x-row>",
        style="x-row{display:block}",
    )
    page = browser.page(site.url(), mode="dynamic", formats=["text"])
    assert page.text == "Price 12\n\nOne\n\nTwo"


@pytest.mark.parametrize("script", ["function Node() {}", "class Node {}; var Element, Promise"])
def test_a_pages_own_names_do_not_hide_its_text(browser, site, script):
    site["/"] = shell(f"{script}; app.append('{PROSE}')")
    assert browser.text(site.url()) == PROSE


@pytest.mark.parametrize(
    ("encoding", "declaration"),
    [("utf-8", ""), ("cp1252", ""), ("cp1251", "<meta charset=windows-1251>")],
)
def test_an_encoding_needs_no_header(browser, site, encoding, declaration):
    words = "Паром идёт домой" if declaration else "Die Fähre fährt über den großen Fluß zurück"
    page = shell(f"app.append('{words}')", declaration)
    site["/"] = Reply(page.encode(encoding), content_type="text/html")
    assert browser.text(site.url()) == words

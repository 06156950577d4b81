"""Lists, pastes and uploads."""

from playwright.sync_api import expect

from tests.harness.site import Reply, article
from tests.web_ui.helpers import choose, output_of_code, paste, press, set_options, start


def upload(tab, label, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    tab.get_by_label(label).set_input_files(file)


def test_lines_pasted_into_the_url_box_are_read_as_a_list(tab, site):
    site["*"] = lambda hit: article(f"Page {hit.path}")
    tab.goto("/")
    paste(tab, "URL or domain", "\n".join(site.url(f"/{number}") for number in range(30)))
    press(tab, "Read these URLs")
    expect(tab.locator("#figure")).to_have_text("30 of 30 pages read")
    tab.go_back()
    assert len(tab.get_by_role("textbox", name="URLs").input_value().splitlines()) == 30


def test_a_spreadsheets_column_of_urls_is_read(tab, site, console):
    site["*"] = lambda hit: article(f"Page {hit.path}")
    tab.goto("/?kind=list")
    upload(tab, "CSV file", "empty.csv", b"name\nAlpha\n")
    expect(tab.get_by_role("alert")).to_contain_text("The list has no URLs")
    expect(tab.get_by_role("link", name="See the trace")).to_have_count(0)
    assert "400" in console.pop()
    rows = f'name,Link\nAlpha,"{site.url("/a,1")}"\nNone,\nBeta,"{site.url("/b,2")}"\n'
    upload(tab, "CSV file", "links.csv", rows.encode("utf-16"))
    expect(tab.locator("#toast")).to_have_text("Found 2 URLs")
    press(tab, "Read these URLs")
    expect(tab.locator("#status")).to_have_text("Completed")
    assert sorted(site.paths()) == ["/a,1", "/b,2"]


def test_a_document_is_uploaded(tab, tmp_path):
    tab.goto("/?kind=file")
    press(tab, "Read this")
    expect(tab.get_by_role("alert")).to_contain_text("There is no “Document”")
    (file := tmp_path / 'it\'s "a;b".csv').write_text("Name,Mail\nAnn,ann@example.com\n")
    tab.get_by_label("Document A PDF").set_input_files(file)
    set_options(tab, redact_pii=True, exclude_selectors="nav")
    press(tab, "Read this")
    expect(tab.locator(".prose td").first).to_have_text("Ann")
    page, printed = output_of_code(tab, tmp_path)
    assert printed == page["markdown"] + "\n" and "Ann" in printed and "ann@" not in printed


def test_a_failed_fetch_offers_a_paste_which_can_be_corrected(tab, site):
    site["/"] = Reply("<h1>Gone fishing</h1>", status=410)
    start(tab, site.url(), timeout="1m")
    expect(tab.get_by_role("alert")).to_contain_text("410")
    expect(tab.get_by_role("alert")).to_contain_text("What to try")
    press(tab, "Paste the page’s HTML instead")
    html = article("Pasted", text="Write to ann@example.com, or see <a href=/more>more</a>.")
    tab.keyboard.insert_text(html)
    set_options(tab, redact_pii=True)
    press(tab, "Read this")
    expect(tab.locator(".prose a")).to_have_attribute("href", site.url("/more"))
    expect(tab.locator(".prose")).not_to_contain_text("ann@")
    tab.reload()
    expect(tab.locator(".stages")).to_contain_text("with no fetch")
    expect(tab.get_by_label("Pasted HTML")).to_have_value(html.strip())
    tab.get_by_label("Pasted HTML").fill(html.replace("Pasted", "Corrected"))
    tab.get_by_label("Its address").press("Enter")
    expect(tab.locator(".prose h1")).to_have_text("Corrected")
    assert site.paths() == ["/"]


def test_the_code_of_a_long_paste_runs(tab, tmp_path):
    tab.goto("/")
    paste(tab, "URL or domain", article("Long", text="It's $HOME `a` \\ word. " * 7000))
    press(tab, "Read this")
    markdown = choose(tab, "Source").text_content()
    page, printed = output_of_code(tab, tmp_path)
    assert (page["markdown"], printed) == (markdown, markdown + "\n") and len(markdown) > 2**17

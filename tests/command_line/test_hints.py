"""A hint names only what the reader has, and suggests only a name that was plausibly meant."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacewing.options.jobs import CrawlRequest
from lacewing.spelling import nearest
from tests.harness.site import Reply, article

NAMES = list(CrawlRequest.declarations())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ulr", "url"),
        ("fromat", "formats"),
        ("maxdepth", "max_depth"),
        ("depth", "max_depth"),
        ("headers", "custom_headers"),
        ("lang", "languages"),
        ("exclude_selector", "exclude_selectors"),
    ],
)
def test_a_typo_or_a_part_finds_its_name(typed, meant):
    assert nearest(typed, NAMES) == meant


@pytest.mark.parametrize(
    "typed", ["cron", "include_tags", "max_tokens", "location", "mobile", "proxy", "js", "", "--"]
)
def test_another_word_gets_no_suggestion(typed):
    assert nearest(typed, NAMES) is None


@given(st.sampled_from([name for name in NAMES if len(name) > 5]), st.data())
def test_two_swapped_letters_are_always_found(name, data):
    at = data.draw(st.integers(0, len(name) - 2))
    assert nearest(name[:at] + name[at + 1] + name[at] + name[at + 2 :], NAMES) == name


def test_a_command_speaks_of_flags_and_not_of_the_api(lacewing, site):
    site["/in/"] = article("In", "/out", "/in/report.pdf", "/in/private")
    site["/in/private"] = Reply(status=401)
    crawled = lacewing("crawl", site.url("/in/")).stderr
    assert "set --whole-site or --include-paths" in crawled and "--include-documents" in crawled
    assert "--session-file" in lacewing("scrape", site.url("/in/private")).stderr
    assert "`lacewing sites list`" in lacewing("extract", site.url("/in/")).stderr
    assert "crawl --help" in lacewing("crawl", site.url(), "--since", "x").stderr


def test_a_file_is_not_told_to_use_the_browser(lacewing, tmp_path):
    (tmp_path / "app.html").write_text('<div id="app"></div><script src="app.js"></script>')
    said = lacewing("scrape", tmp_path / "app.html").stderr
    assert "Scrape its URL" in said and "dynamic" not in said

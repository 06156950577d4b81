import re

from tests.retrieval.conftest import SETTINGS


def test_a_crawl_and_then_a_question(assistant, site):
    site["/"] = SETTINGS
    crawl_id = re.match(r"The crawl (\w+)", assistant.ask("crawl", url=site.url()))[1]
    text = assistant.ask("search_crawl", id=crawl_id, query="How far can the log grow?")
    assert f"=== Passage 1 ===\nURL: {site.url('/#max')}\n" in text and "Filler" not in text


def test_scrape_gives_only_the_sections_asked_for(assistant, site):
    site["/"] = SETTINGS
    text = assistant.ask("scrape", url=site.url(), question="When are files recycled?")
    assert f"=== Passage 1 ===\nURL: {site.url('/#min')}\n" in text and "Filler" not in text
    words = ["Filler", "checkpoints", "recycled", "signal"]
    for fragment, wanted in {"max": words[1:2], "wal": words[1:3], "log": words[1:3]}.items():
        text = assistant.ask("scrape", url=site.url(f"/#{fragment}"))
        assert [word for word in words if word in text] == wanted
    assert "No section is at #lost" in assistant.ask("scrape", url=site.url("/#lost"))

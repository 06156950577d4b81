"""`lacewing crawl --skip-duplicates`, for each kind of output."""

import json

import pytest

from tests.harness.site import article


@pytest.fixture
def shop(site):
    site["/"] = article("Home", "/a", "/print/a")
    site["/a"] = site["/print/a"] = article("A")
    return site


def test_copies_stay_out_of_a_file_through_a_refresh(lacewing, shop, tmp_path):
    output = tmp_path / "out.jsonl"
    for _ in range(2):
        assert lacewing("crawl", shop.url(), "--skip-duplicates", "-o", output).returncode == 0
        urls = [json.loads(line)["url"] for line in output.read_text().splitlines()]
        assert urls == [shop.url("/"), shop.url("/a")]


def test_a_copy_is_in_a_folders_manifest_but_has_no_file(lacewing, shop, tmp_path):
    lacewing("crawl", shop.url(), "--skip-duplicates", "-o", tmp_path / "out")
    assert sorted(file.name for file in (tmp_path / "out").rglob("*.md")) == ["a.md", "index.md"]
    copy = json.loads((tmp_path / "out/manifest.json").read_text())["pages"][-1]
    assert (copy["file"], copy["duplicate_of"]) == (None, shop.url("/a"))

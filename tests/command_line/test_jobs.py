import json
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from lacewing.exports import markdown_file_name
from tests.command_line.conftest import UNTHROTTLED
from tests.harness.jobs import grow_tree
from tests.harness.site import Reply, article
from tests.harness.stack import LACEWING, environment
from tests.harness.troubles import Troubled
from tests.harness.waiting import wait_until


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def with_etag(html):
    etag = f'"{hash(html)}"'
    return lambda hit: (
        Reply(status=304)
        if hit.headers["If-None-Match"] == etag
        else Reply(html, headers={"ETag": etag})
    )


@pytest.fixture
def small_site(site):
    site["/"] = with_etag(article("Home", "/a", "/b", "/c"))
    for name in "abc":
        site[f"/{name}"] = with_etag(article(name))
    return site


def test_a_crawl_streams_lines_and_explains_the_rest(lacewing, site):
    site["/"] = article("Home", "/a", "/broken", "/data.zip")
    site["/a"] = article("A")
    result = lacewing("crawl", site.url())
    assert result.returncode == 0
    assert {line["url"]: line["ok"] for line in lines(result.stdout)} == {
        site.url("/"): True,
        site.url("/a"): True,
        site.url("/broken"): False,
    }
    assert "1 failed with ERR::UPSTREAM::STATUS" in result.stderr
    assert f"1 skipped for file_type:\n  {site.url('/data.zip')}" in result.stderr


def test_a_failed_crawl_leaves_its_output_free_and_one_page_is_explained(lacewing, site):
    site["/docs/"] = article("Docs", "/blog/")
    assert lacewing("crawl", site.url("/dosc/"), "-o", "out.jsonl").returncode == 1
    result = lacewing("crawl", site.url("/docs/"), "-o", "out.jsonl")
    assert result.returncode == 0
    assert "one-page" in result.stderr
    assert "--whole-site" in result.stderr


@pytest.mark.parametrize(
    ("output", "stop"), [("out.jsonl", signal.SIGKILL), ("out", signal.SIGINT)]
)
def test_an_interrupted_crawl_resumes_with_each_page_once(lacewing, site, tmp_path, output, stop):
    paths = ["/", *(f"/{number}" for number in range(1, 20))]
    for path, following in zip(paths, [*paths[1:], "/"], strict=True):
        site[path] = article(f"Page {path}", following)
    gate = threading.Event()
    site["/10"] = lambda hit: gate.wait(60) and article("Page 10", "/11")
    arguments = ["crawl", site.url(), "-o", tmp_path / output]
    with subprocess.Popen([*LACEWING, *arguments], env=environment(UNTHROTTLED)) as process:
        wait_until(lambda: "/10" in site.paths())
        assert "Another lacewing command" in lacewing(*arguments).stderr
        process.send_signal(stop)
    assert process.returncode in (130, -signal.SIGKILL)
    gate.set()
    if output == "out.jsonl":
        # As a kill in the middle of a write leaves it.
        written = (tmp_path / output).read_bytes()
        (tmp_path / output).write_bytes(written[:-40])
    site.hits.clear()

    assert "Resuming after 10 pages" in lacewing(*arguments).stderr
    assert site.paths() == paths[10:]
    if output == "out.jsonl":
        pages = lines((tmp_path / output).read_text())
    else:
        pages = json.loads((tmp_path / "out/manifest.json").read_text())["pages"]
        assert len(list(tmp_path.glob("out/*/*.md"))) == len(paths)
    assert sorted(page["url"] for page in pages) == sorted(map(site.url, paths))


def test_a_refresh_updates_the_folder_and_lists_what_changed(lacewing, small_site, tmp_path):
    site, out = small_site, tmp_path / "out"

    def file(path):
        return out / markdown_file_name(site.url(path))

    lacewing("crawl", site.url(), "-o", out)
    written_at = file("/a").stat().st_mtime_ns
    site["/b"] = article("b", "/d", text="This page now says something else altogether.")
    site["/c"], site["/d"] = None, article("d")
    site.hits.clear()
    summary = json.loads(lacewing("crawl", site.url(), "-o", out, "--json").stdout)

    assert summary["changes"] == {"unchanged": 2, "modified": 1, "removed": 1, "added": 1}
    pages = json.loads((out / "manifest.json").read_text())["pages"]
    assert [(out / page["file"], page["change"]) for page in pages] == [
        (file("/"), "unchanged"),
        (file("/a"), "unchanged"),
        (file("/b"), "modified"),
        (file("/c"), "removed"),
        (file("/d"), "added"),
    ]
    assert next(hit for hit in site.hits if hit.path == "/a").headers["If-None-Match"]
    assert file("/a").stat().st_mtime_ns == written_at
    assert "something else" in file("/b").read_text()
    assert not file("/c").exists()


def test_the_users_own_files_and_edits_survive(lacewing, small_site, tmp_path):
    site, out = small_site, tmp_path / "out"
    a, b, c = (out / markdown_file_name(site.url(f"/{name}")) for name in "abc")
    a.parent.mkdir(parents=True)
    for path in (a, out / "manifest.json"):
        path.write_text("mine")
    lacewing("crawl", site.url(), "-o", out)
    for path in (b, c):
        path.write_text("mine")
    site["/c"] = None
    lacewing("crawl", site.url(), "-o", out)
    assert {path.read_text() for path in (a, b, c, out / "manifest.json")} == {"mine"}
    assert sorted(path.name for path in out.rglob("*~2.*")) == [
        "a~2.md",
        "b~2.md",
        "manifest~2.json",
    ]


def test_a_lines_file_is_never_mixed_or_lost(lacewing, small_site, tmp_path):
    site, out = small_site, tmp_path / "out.jsonl"
    out.write_text("mine\n")
    assert "did not write" in lacewing("crawl", site.url(), "-o", out).stderr
    out.unlink()
    lacewing("crawl", site.url(), "-o", out, "--limit", 2)
    lacewing("crawl", site.url(), "-o", out)
    written = out.read_text()
    changes = sorted(line["change"] for line in lines(written))
    assert changes == ["added", "added", "unchanged", "unchanged"]

    assert f"a crawl of {site.url()}" in lacewing("crawl", site.url("/a"), "-o", out).stderr
    site.pages.clear()
    site["*"] = Reply("Forbidden", status=403)
    assert "left as it was" in lacewing("crawl", site.url(), "-o", out).stderr
    assert out.read_text() == written

    out.write_text(written + "mine\n")
    assert "did not write" in lacewing("crawl", site.url(), "-o", out).stderr
    assert out.read_text().endswith("mine\n")


def test_state_from_a_newer_version_is_refused(lacewing, site, tmp_path):
    (tmp_path / "out/.lacewing").mkdir(parents=True)
    with closing(sqlite3.connect(tmp_path / "out/.lacewing/state")) as state:
        state.execute("PRAGMA user_version = 99")
    result = lacewing("crawl", site.url(), "-o", "out")
    assert result.returncode == 1
    assert "has format 99" in result.stderr


def test_a_batch_reads_a_spreadsheets_list_and_fails_bad_rows_alone(lacewing, small_site, tmp_path):
    rows = ["Name;URL", f"A;{small_site.url('/a')}", "", "Bad;ftp://x", f"B;{small_site.url('/b')}"]
    (tmp_path / "urls.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    result = lacewing("batch", "urls.csv")
    assert result.returncode == 1
    assert {line["index"]: line["ok"] for line in lines(result.stdout)} == {
        0: True,
        1: False,
        2: True,
    }


def test_a_map_prints_a_url_a_line(lacewing, small_site):
    printed = lacewing("map", small_site.url()).stdout.split()
    assert {small_site.url(path) for path in ("/a", "/b", "/c")} <= set(printed)


@pytest.mark.parametrize(
    ("trouble", "spares_seed", "output"),
    [
        ("503", True, "out.jsonl"),
        ("error page", False, "out"),
        ("page in the template", False, "out.jsonl"),
        ("maintenance", True, "out"),
    ],
)
def test_a_refresh_keeps_every_good_page_through_an_outage(
    lacewing, site, tmp_path, trouble, spares_seed, output
):
    def texts():
        if output == "out":
            return sorted(path.read_text() for path in tmp_path.glob("out/**/*.md"))
        return sorted(line["markdown"] for line in lines((tmp_path / output).read_text()))

    url, impatient = grow_tree(site, 9), {"LACEWING_MAX_OUTAGE": "0"}
    lacewing("crawl", url, "-o", output)
    before, troubled = texts(), Troubled(site)
    troubled.trouble = trouble
    if spares_seed:
        site["/p/0"] = troubled.healthy_page
    assert lacewing("crawl", url, "-o", output, env=impatient).returncode == 1
    assert texts() == before
    troubled.trouble = None
    assert lacewing("crawl", url, "-o", output).returncode == 0
    assert (len(before), texts()) == (9, before)


def test_a_page_that_fails_in_a_refresh_is_kept_and_marked(lacewing, small_site, tmp_path):
    (tmp_path / "urls").write_text(f"{small_site.url('/a')}\n{small_site.url('/b')}")
    commands = [("crawl", small_site.url(), "-o", "c.jsonl"), ("batch", "urls", "-o", "b.jsonl")]
    for command in commands:
        lacewing(*command)
    small_site["/a"] = Reply("No.", status=403)
    for command in commands * 2:
        assert "1 that failed keep their earlier content" in lacewing(*command).stderr
        [kept] = [line for line in lines((tmp_path / command[3]).read_text()) if "stale" in line]
        assert "page called a" in kept["markdown"]
        assert kept["refresh_error"]["target_status"] == 403


def test_a_crawl_that_gave_up_goes_on_when_it_is_run_again(lacewing, site, tmp_path):
    url = grow_tree(site, 30)
    troubled = Troubled(site)
    site["/p/7"] = lambda hit: setattr(troubled, "trouble", "login") or troubled.answer(hit)
    result = lacewing("crawl", url, "-o", "out.jsonl", env={"LACEWING_MAX_OUTAGE": "0.1"})
    assert (result.returncode, "warning: outage:" in result.stderr) == (1, True)
    troubled.trouble = site.pages.pop("/p/7") and None
    site.hits.clear()
    assert lacewing("crawl", url, "-o", "out.jsonl").returncode == 0
    assert "/p/0" not in site.paths()
    pages = lines((tmp_path / "out.jsonl").read_text())
    assert (len({page["url"] for page in pages if page["ok"]}), len(pages)) == (30, 30)

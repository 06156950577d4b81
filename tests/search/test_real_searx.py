"""Debian's searx, whose only engines read a local SQLite file."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest

from tests.harness.search import rows
from tests.harness.waiting import wait_until

FILES = Path("/usr/share/python3-searx")

pytestmark = pytest.mark.skipif(not shutil.which("searx-run"), reason="needs `apt install searx`")


def engine(database, category):
    return {
        "name": category,
        "shortcut": category,
        "engine": "sqlite",
        "categories": category,
        "database": str(database),
        "result_template": "default.html",
        "timeout": 30.0,
        "query_str": f"SELECT url, title, content FROM pages WHERE kind = '{category}'"
        " AND instr(content, :query)",
    }


def settings(database, port):
    """Whole settings, so that none of searx's online engines is loaded."""
    return {
        "general": {"debug": False, "instance_name": "test"},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": ""},
        "server": {
            "bind_address": "127.0.0.1",
            "port": port,
            "secret_key": "test",
            "base_url": False,
            "image_proxy": False,
        },
        "ui": {
            "static_path": str(FILES / "static"),
            "templates_path": str(FILES / "templates"),
            "default_theme": "oscar",
            "default_locale": "",
        },
        "outgoing": {"request_timeout": 30.0},
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
        "engines": [
            *(engine(database, category) for category in ("general", "news", "it")),
            engine(database, "it") | {"name": "broken", "shortcut": "b", "query_str": "SELECT x"},
        ],
    }


@pytest.fixture(scope="module")
def searx_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searx")
    pages = [("general", *row) for row in rows(15, "a.org") + rows(10, "b.org")]
    pages += [(kind, *rows(1, f"{kind}.org")[0]) for kind in ("news", "it")]
    with closing(sqlite3.connect(folder / "pages.db")) as database, database:
        database.execute("CREATE TABLE pages (kind, url, title, content)")
        database.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", pages)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "settings.yml").write_text(json.dumps(settings(folder / "pages.db", port)))
    url = f"http://127.0.0.1:{port}"

    def is_up():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/robots.txt", trust_env=False)

    environment = {"PATH": os.defpath, "SEARX_SETTINGS_PATH": str(folder / "settings.yml")}
    with subprocess.Popen(["searx-run"], env=environment) as server:
        try:
            wait_until(is_up, timeout=60)
            yield url
        finally:
            server.terminate()


@pytest.fixture(autouse=True)
def _use_it(searx_url, configure):
    configure(searxng_url=searx_url)


def test_paging_runs_over_its_pages_to_the_end(search):
    first, rest = search(limit=12), search(limit=20, offset=12)
    found = [(one.url, one.title, one.description) for one in first.results + rest.results]
    assert found == rows(15, "a.org") + rows(10, "b.org")
    assert (first.next_offset, rest.has_more, rest.warnings) == (12, False, [])


def test_domains_are_filtered_though_its_engine_knows_no_site_operator(search):
    found = search(include_domains=["b.org"], limit=4, offset=8)
    assert [one.url for one in found.results] == ["https://b.org/8", "https://b.org/9"]


@pytest.mark.parametrize(("category", "host"), [("news", "news.org"), ("code", "it.org")])
def test_categories(search, category, host):
    assert [one.url for one in search(category=category).results] == [f"https://{host}/0"]


@pytest.mark.parametrize("days", [1, 7, 30, 365])
def test_it_accepts_each_period(search, days):
    # It leaves out the engines that cannot filter by time, as this one cannot.
    assert search(max_age_days=days).count == 0


def test_its_commands_in_a_query_stay_words(search):
    assert search("!news number").count == 0


def test_one_broken_engine_neither_fails_an_empty_result_nor_stops_the_retry(search):
    empty = search(query="nothing", category="code")
    assert empty.count == 0 and "broken" in empty.warnings[0]
    assert search(category="code", include_domains=["it.org"]).count == 1

"""Sites as Scrapy's own commands, its feeds and Scrapyd see them. There is no Redis here."""

import csv
import io
import json
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from crawler.exporters import SafeCsvExporter
from tests.harness.stack import environment
from tests.harness.waiting import wait_until
from tests.typed.conftest import OWN_SITES, ROOT

PROGRAMS = Path(sys.executable).parent


@pytest.fixture(scope="module")
def settings(shop_origin, orchard):
    origins = f"shop.example={shop_origin},docs.python.org={orchard.origin}"
    return environment({"LACEWING_SITE_ORIGINS": origins, "LACEWING_HOST_RPS": 0})


def scrapy(settings, *arguments):
    return subprocess.run(
        [PROGRAMS / "scrapy", *arguments],
        cwd=ROOT,
        env=settings,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )


def test_list(settings):
    done = scrapy(settings | {"LACEWING_SITES_PATH": str(OWN_SITES)}, "list")
    assert {"page", "en.wikipedia.org", "orchard.example"} <= set(done.stdout.split())
    assert "not ready" in done.stderr


def test_crawl_follows_a_list_into_a_feed(settings):
    arguments = ("-a", "resource=products", "-a", "paginate=true", "-o", "-:csv")
    done = scrapy(settings, "crawl", "shop.example", *arguments)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert (done.returncode, len({row["url"] for row in rows}), len(rows)) == (0, 24, 24)
    assert rows[0]["url"] == "https://shop.example/products/copper-planter"


def test_a_failed_crawl_says_why(settings):
    done = scrapy(settings, "crawl", "shop.example", "-a", "resource=product", "-a", "slg=x")
    assert done.returncode == 1
    assert "Did you mean `slug`?" in done.stderr


def test_shell(settings, shop_origin):
    code = "next(spider.parse(response))['sku']"
    url = f"{shop_origin}/products/clay-trellis"
    done = scrapy(settings, "shell", "--spider=shop.example", url, "-c", code)
    assert done.stdout.strip() == "GARDEN-021", done.stderr


def exported(items, **options):
    file = io.BytesIO()
    exporter = SafeCsvExporter(file, **options)
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return list(csv.reader(io.StringIO(file.getvalue().decode(), newline="")))


@pytest.mark.parametrize("options", [{}, {"fields_to_export": ["=a"]}])
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " \n=1", "＝1"])
def test_no_csv_cell_is_a_formula(text, options):
    assert exported([{"=a": text}], **options) == [["'=a"], [f"'{text}"]]


def test_csv_keeps_every_field_of_every_item():
    items = [{"a": -1.5, "b": None}, {"c": ["=x", {"é": 1}], "a": "x-y"}]
    assert exported(items) == [["a", "b", "c"], ["-1.5", "", ""], ["x-y", "", '["=x", {"é": 1}]']]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy, since Scrapyd and its deploy command write beside scrapy.cfg."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("scrapy.cfg", "setup.py", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    for name in ("crawler", "lacewing", "sites"):
        shutil.copytree(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def scrapyd(project, settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    configuration = project / "scrapy.cfg"
    configuration.write_text(configuration.read_text().replace(":6800", f":{port}"))
    (project / "mine.py").write_text("from crawler.settings import *\nBOT_NAME = 'my-own-bot'")
    settings = settings | {"SCRAPY_SETTINGS_MODULE": "mine"}
    command = [PROGRAMS / "scrapyd", "--pidfile=", "--logfile=scrapyd.log"]
    with (
        subprocess.Popen(
            command, cwd=project, env=settings | {"SCRAPYD_HTTP_PORT": str(port)}
        ) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=100, trust_env=False) as client,
    ):

        def answers():
            with suppress(httpx.TransportError):
                return client.get("/daemonstatus.json")

        try:
            wait_until(answers, timeout=60)
            yield client
        finally:
            server.terminate()


def test_scrapyd_runs_a_site_and_shows_its_job(scrapyd, orchard):
    listed = scrapyd.get("/listspiders.json?project=default").json()
    assert {"page", "crawl", "map", "shop.example"} <= set(listed["spiders"])
    orchard["/library/pebbles.html"] = (ROOT / "sites/python_docs/fixtures/module.html").read_text()
    job = {
        "project": "default",
        "spider": "docs.python.org",
        "resource": "module",
        "name": "pebbles",
    }
    job_id = scrapyd.post("/schedule.json", data=job).json()["jobid"]
    (done,) = wait_until(lambda: scrapyd.get("/listjobs.json").json()["finished"], timeout=90)
    assert json.loads(scrapyd.get(done["items_url"]).text)["name"] == "pebbles"
    log = scrapyd.get(done["log_url"]).text
    assert ("Spider closed (finished)" in log, "my-own-bot" in log) == (True, True)
    assert f"{job_id}.jl" in scrapyd.get("/jobs").text


def test_scrapyd_deploy(scrapyd, project, settings):
    done = subprocess.run(
        [PROGRAMS / "scrapyd-deploy"], cwd=project, env=settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["spiders"] >= 6


@pytest.mark.parametrize("headers", [{"Origin": "https://a.example"}, {"Host": "a.example"}])
def test_scrapyd_refuses_other_sites_pages(scrapyd, headers):
    assert scrapyd.post("/schedule.json", headers=headers).status_code == 403

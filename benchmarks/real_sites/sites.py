"""The sites: how each is built and served, which pages are read, and where their content is."""

import json
import os
import re
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from api.app import with_routes
from benchmarks.load import served
from tests.harness.waiting import wait_until

_SOURCES = Path(__file__).parent / "sources"
# The sites need something to say, and our own manual has prose, lists, tables and code.
_MANUAL = ("api", "browser", "cli", "client", "jobs", "limits", "monitors", "reading", "sessions")
_ENVIRONMENT = os.environ | {"NEXT_TELEMETRY_DISABLED": "1"}
_DJANGO = "venv/bin/django-admin runserver --noreload --pythonpath . --settings settings {address}"
_MODELS = ("auth/user", "auth/group", "catalogue/product", "partner/stockrecord")
# Parts of our OpenAPI document, each of three paths.
_SPECS = 9


@dataclass(frozen=True)
class Site:
    # The folder under sources/ that has its build.sh.
    source: str
    paths: list[str]
    # Selectors for the content area, and for what in it is a control and no content.
    content: str
    controls: str = ""
    # Without one, nginx serves the folder `build`.
    server: str = ""


def _manual(pattern: str) -> list[str]:
    return [pattern.format(name) for name in _MANUAL]


SITES = {
    "docusaurus": Site(
        "docusaurus",
        [
            "docs/features/",
            "docs/tutorial-basics/markdown-features/",
            "blog/",
            "blog/welcome/",
            *_manual("docs/{}/")[:6],
        ],
        ".theme-doc-markdown, main > article",
        "article > footer",
    ),
    "mkdocs": Site(
        "mkdocs", ["features/", *_manual("{}/")], "article", ".linenos, .footnote-backref"
    ),
    "vitepress": Site(
        "vitepress", ["features.html", *_manual("{}.html")], ".vp-doc", ".line-numbers-wrapper"
    ),
    "docsify": Site("docsify", [*_manual("#/{}"), "#/jobs?id=crawls"], "article"),
    "swagger": Site(
        "swagger",
        ["?spec=all", *(f"?spec={number}&expand=full" for number in range(_SPECS))],
        ".swagger-ui",
        ".try-out, .authorize, .json-schema-2020-12-expand-deep-button",
    ),
    "redoc": Site(
        "redoc",
        [f"?spec={name}" for name in ("all", *range(_SPECS))],
        ".api-content",
        "[role=tabpanel] div:has(> div + div) > div:first-child > button",
    ),
    "next": Site(
        "next",
        [*_manual("{}"), "jobs?again"],
        "main",
        server="node node_modules/next/dist/bin/next start --hostname 127.0.0.1 --port {port}",
    ),
    "mediawiki": Site(
        "mediawiki",
        ["index.php/Summit", "index.php/Main_Page", "index.php/Category:Pounds"]
        + [f"index.php/{name.capitalize()}" for name in _MANUAL[:7]],
        "#firstHeading, #mw-content-text",
        ".mw-editsection, #toc, .mw-cite-backlink, .mw-collapsible-toggle",
        "php -d opcache.enable_cli=1 -S {address} -t build",
    ),
    "oscar": Site(
        "django",
        [
            "catalogue/",
            "catalogue/category/tools_2/",
            "catalogue/category/cabin_1/",
            "catalogue/windlass_1/reviews/",
            *(f"catalogue/goods_{number}/" for number in range(1, 7)),
        ],
        ".page-header, .product_page, #content_inner, .page_inner section",
        ".btn",
        _DJANGO,
    ),
    "admin": Site(
        "django",
        [
            "admin/",
            "admin/reviews/productreview/1/change/",
            *(f"admin/{model}/{view}" for model in _MODELS for view in ("", "1/change/")),
        ],
        "#content",
        ".object-tools, .submit-row, .actions, #toolbar, #changelist-filter, #content-related,"
        " .paginator, .toplinks,"
        # What its scripts add to fields, to help with filling them in.
        " .selector-available, .selector-chooser, .selector-chosen > :not(select),"
        " .datetimeshortcuts, .timezonewarning, .add-row, .inline-deletelink",
        _DJANGO,
    ),
}


@contextmanager
def running(site: Site, builds: Path) -> Iterator[str]:
    """The site's origin. It is built under `builds`, unless it is there already."""
    home = builds / site.source
    if not (home / "built").exists():
        shutil.copytree(_SOURCES / site.source, home, dirs_exist_ok=True)
        _write_content(home)
        subprocess.run(["sh", "-e", "build.sh"], cwd=home, env=_ENVIRONMENT, check=True)
        (home / "built").touch()
    with _started(site.server, home) if site.server else served(home / "build") as origin:
        yield origin


def _write_content(home: Path) -> None:
    (home / "manual").mkdir(exist_ok=True)
    for name in _MANUAL:
        markdown = (Path(__file__).parents[2] / "docs" / f"{name}.md").read_text()
        (home / "manual" / f"{name}.md").write_text(markdown)
        # Wikitext takes most of HTML as it is.
        html = MarkdownIt().enable("table").render(markdown)
        html = re.sub(r"</?(?:a|thead|tbody)\b[^>]*>|<h1>.*</h1>", "", html)
        html = re.sub(r"(?s)<pre><code[^>]*>(.*?)</code></pre>", r"<pre>\1</pre>", html)
        (home / "manual" / f"{name}.wiki").write_text(html)
    spec = with_routes().extensions["flask-smorest"]["apis"][""]["ext_obj"].document()
    (home / "all.json").write_text(json.dumps(spec))
    paths = list(spec["paths"].items())
    for number in range(_SPECS):
        part = spec | {"paths": dict(paths[3 * number : 3 * number + 3])}
        (home / f"{number}.json").write_text(json.dumps(part))


@contextmanager
def _started(command: str, home: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]

    def is_listening() -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        return False

    arguments = command.format(port=port, address=f"127.0.0.1:{port}").split()
    with (
        (home / "server.log").open("w") as log,
        subprocess.Popen(arguments, cwd=home, env=_ENVIRONMENT, stdout=log, stderr=log) as server,
    ):
        try:
            wait_until(is_listening, timeout=120)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()

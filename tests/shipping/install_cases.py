"""Lacewing works when installed away from its checkout. `make test-install` runs this.

It downloads the dependencies, so `make test` leaves it out.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from examples import shop
from tests.harness import jobs
from tests.harness import stack as stacks
from tests.harness.site import article

ROOT = Path(__file__).parents[2]
PACKAGES = ["api", "cli", "crawler", "lacewing", "sites", "worker"]
NO_CHECKOUT = {"PYTHONPATH": None}


def uv(*arguments, **settings):
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True, env=environment)


def source_of(kind, folder, project=""):
    if kind == "git":
        return f"git+{ROOT.as_uri()}" + (f"#subdirectory={project}" if project else "")
    # By way of the source archive, which so is tested too.
    uv("build", "--python", sys.executable, "--out-dir", folder, ROOT / project)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install(installer, source, folder):
    """The environment that it made."""
    python, pins = ["--python", sys.executable], ROOT / "requirements.txt"
    if installer == "uv tool":
        places = {"UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": folder / "bin"}
        uv("tool", "install", *python, "--constraints", pins, source, **places)
        return folder / "tools/lacewing"
    if installer == "pipx":
        places = {"PIPX_HOME": folder / "tools", "PIPX_BIN_DIR": folder / "bin"}
        uv("tool", "run", "pipx", "install", *python, source, PIP_CONSTRAINT=pins, **places)
        return folder / "tools/venvs/lacewing"
    uv("venv", *python, folder / "venv")
    uv("pip", "install", "--python", folder / "venv", "--constraint", pins, source)
    (folder / "bin").symlink_to(folder / "venv/bin")
    return folder / "venv"


def site_packages(venv, packages):
    tracked = subprocess.check_output(["git", "ls-files", *packages], cwd=ROOT, text=True)
    (installed,) = venv.glob("lib/*/site-packages")
    assert [name for name in tracked.splitlines() if not (installed / name).exists()] == []
    return installed


def is_compiled(venv):
    check = "import lacewing.reading.html.walker as module; print(module.__file__)"
    return b".py\n" not in subprocess.check_output([venv / "bin/python", "-I", "-c", check])


@pytest.mark.timeout(600)
@pytest.mark.parametrize(("kind", "compiler"), [("wheel", "no-such-compiler"), ("git", "cc")])
def test_the_library_reads_and_calls_a_server_by_itself(
    kind, compiler, tmp_path, monkeypatch, stack, site
):
    monkeypatch.setenv("CC", compiler)
    venv = install("venv", source_of(kind, tmp_path, "library"), tmp_path)
    assert is_compiled(venv) == bool(shutil.which(compiler))
    installed = site_packages(venv, ["lacewing"])
    (record,) = installed.glob("lacewing_library-*.dist-info/RECORD")
    tops = {line.partition("/")[0] for line in record.read_text().splitlines()}
    assert tops == {"lacewing", record.parent.name}
    assert not any((installed / name).exists() for name in ("scrapy", "playwright", "redis"))

    site["/"] = article("Served")
    user = Path(__file__).with_name("library_user.py")
    command = [venv / "bin/python", "-I", user, stack.url, site.url("/")]
    subprocess.run(command, cwd=tmp_path, check=True)


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("kind", "installer"), [("wheel", "uv tool"), ("git", "venv"), ("git", "pipx")]
)
def test_an_installed_copy_is_whole_and_runs(
    kind, installer, tmp_path, monkeypatch, make_stack, make_site
):
    monkeypatch.chdir(tmp_path)
    venv = install(installer, source_of(kind, tmp_path), tmp_path)
    site_packages(venv, PACKAGES)
    assert is_compiled(venv) == bool(shutil.which("cc"))

    site, mirror = make_site(), make_site()
    root = jobs.grow_tree(site, 5)
    site["/app"] = f"<body><script>document.body.innerHTML = {json.dumps(article('App'))}</script>"
    mirror["*"] = lambda hit: shop.page_at(hit.path)
    program = tmp_path / "bin/lacewing"
    settings = stacks.environment(stacks.OPEN_TO_TEST_SITES | NO_CHECKOUT)
    found = subprocess.run([program, "doctor"], env=settings, capture_output=True, text=True)
    assert "ok       Redis" in found.stdout
    subprocess.run([program, "crawl", root, "-o", "out"], env=settings, check=True)
    assert len(list(tmp_path.glob("out/**/*.md"))) == 5

    monkeypatch.setattr(stacks, "LACEWING", [program])
    server = make_stack(NO_CHECKOUT | {"LACEWING_SITE_ORIGINS": f"shop.example={mirror.origin}"})
    get = server.client.get
    assert jobs.finished(server, jobs.start(server, url=root))["completed"] == 5
    rendered = get("/v1/scrape", params={"url": site.url("/app"), "mode": "dynamic"}).json()
    assert rendered["markdown"].startswith("# App")
    assert get("/v1/sites/shop.example/products").json()["status"] == "success"
    for screen in ("/", "/swagger"):
        page = get(screen, follow_redirects=True)
        assets = re.findall(r'(?:src|href)="([^"]+\.(?:js|css))\b', page.text)
        assert {get(page.url.join(asset)).status_code for asset in assets} == {200}

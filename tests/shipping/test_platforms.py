"""Running on systems unlike this one."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crawler.browser.executable import find_chromium
from lacewing.settings import FetchSettings

ROOT = Path(__file__).parents[2]
SETUP = ROOT / "scripts/setup.sh"


def program(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def python(path, version):
    """Our Python, claiming that version. In place of making a venv, it prints its name."""
    code = f"import sys; sys.version_info = {version}; exec(sys.argv[1])"
    program(path, f'[ "$1" = -m ] && echo {path.name} || exec {sys.executable} -c "{code}" "$2"')


@pytest.fixture
def setup_on_macos(tmp_path):
    program(tmp_path / "bin/uname", "echo Darwin")
    settings = {"PATH": tmp_path / "bin", "HOME": tmp_path, "LACEWING_REDIS_URL": "unused"}
    return lambda *arguments: subprocess.run(
        [shutil.which("sh"), SETUP, *arguments], env=settings, capture_output=True, text=True
    )


def test_a_python_that_is_too_new_is_passed_over(setup_on_macos, tmp_path):
    python(tmp_path / "bin/python3", (3, 15, 0))
    refused = setup_on_macos("venv", tmp_path / "venv")
    assert refused.returncode == 1 and "brew install python@3.14" in refused.stderr
    python(tmp_path / "bin/python3.14", (3, 14, 9))
    assert setup_on_macos("venv", tmp_path / "venv").stdout == "python3.14\n"


@pytest.mark.parametrize("name", ["Google Chrome", "Chromium"])
def test_an_application_that_setup_accepts_is_found(setup_on_macos, tmp_path, monkeypatch, name):
    executable = tmp_path / f"Applications/{name}.app/Contents/MacOS/{name}"
    program(executable)
    assert setup_on_macos("programs").stderr == ""
    for variable in ("HOME", "PATH", "PLAYWRIGHT_BROWSERS_PATH"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert find_chromium(FetchSettings()).endswith(f"/{name}.app/Contents/MacOS/{name}")


def possessive_groups(pattern):
    """How each group begins that has a possessive repeat, such as `*+`."""
    starts = []
    for token in re.finditer(r"\\.|\[\^?(?:\\.|[^\]\\])*\]|\(|\)([*+?]\+|\{[^ ()]*\}\+)?", pattern):
        if token[0] == "(":
            starts.append(token.start())
        elif token[0].startswith(")") and starts:
            start = starts.pop()
            if token[1]:
                yield pattern[start : start + 3]


def test_possessive_groups_are_atomic():
    """Before 3.11.5, as on Debian 12, `(?:ab?c)++` matches all of "aca". `(?>ab?c)++` is right."""
    found = set()
    for package in ("api", "cli", "crawler", "lacewing", "sites", "worker"):
        for file in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Constant | ast.JoinedStr):
                    pattern = ast.unparse(node).replace("\\\\", "\\")
                    found |= {(file.name, start) for start in possessive_groups(pattern)}
    assert found and [one for one in found if one[1] != "(?>"] == []

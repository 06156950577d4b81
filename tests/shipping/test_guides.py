"""Each guide works as it is written, in an empty folder.

`GUIDES_VENV=PATH pytest tests/shipping/test_guides.py` tries the Lacewing installed there, with the
guides' own ports and the default rate. Otherwise the checkout's runs on free ports, at full speed.
"""

import os
import sys
from pathlib import Path

import pytest

from tests.harness.programs import free_ports
from tests.harness.stack import environment
from tests.shipping.guides import Reader

ROOT = Path(__file__).parents[2]
GUIDES = [*sorted(ROOT.glob("docs/guides/*.md")), ROOT / "docs/typed-tutorial.md"]
DEMO = "```sh\nlacewing demo\n```\n"


@pytest.fixture
def reader(tmp_path):
    if venv := os.environ.get("GUIDES_VENV"):
        programs, settings = Path(venv, "bin").absolute(), {"PYTHONPATH": None}
        server, demo = 8000, 8100
    else:
        programs, settings = Path(sys.executable).parent, {"LACEWING_HOST_RPS": 0}
        server, demo = free_ports(2)
        settings["LACEWING_URL"] = f"http://127.0.0.1:{server}"
    assert (programs / "lacewing").exists()
    settings |= {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "no_proxy": "*"}
    ports = {"serve": (8000, server), "demo": (8100, demo)}
    with Reader(tmp_path, environment(settings), ports) as reader:
        yield reader


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_guide(reader, page):
    text = page.read_text()
    assert "`lacewing demo`" in text or DEMO in text
    assert "```text" in text, "A guide shows what its reader should see."
    reader.follow(text if DEMO in text else DEMO + text)


def test_the_readme(reader):
    reader.follow((ROOT / "README.md").read_text().partition("## Try it")[2])
    assert (reader.folder / "shop.xlsx").exists()

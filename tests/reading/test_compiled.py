"""Compiled modules give what their source gives, and never shadow an edit."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lacewing import compiled

ROOT = Path(__file__).parents[2]
READ_ALL = """
import json, sys
from lacewing import Problem, read
from lacewing.reading.html import walker

formats, pages = ["markdown", "text", "html", "tables", "blocks", "chunks"], []
for case in json.load(open(sys.argv[1], encoding="utf-8")):
    try:
        page = read(case["html"], "https://site.example/a/b", formats=formats).to_dict()
        pages.append(page | {"extracted_at": None})
    except Problem as problem:
        pages.append(str(problem))
print(json.dumps({"is_source": walker.__file__.endswith(".py"), "pages": pages}))
"""
needs_build = pytest.mark.skipif(not compiled.is_current(), reason="run scripts/compile.py first")


def read_all(root, wanted="1"):
    command = [sys.executable, "-c", READ_ALL, Path(__file__).with_name("reported_faults.json")]
    settings = os.environ | {"LACEWING_COMPILED": wanted, "PYTHONPATH": str(root)}
    return json.loads(subprocess.check_output(command, cwd=root, env=settings))


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "lacewing", tmp_path / "lacewing")
    return tmp_path


@needs_build
def test_source_and_compiled_code_agree():
    native, source = read_all(ROOT), read_all(ROOT, wanted="0")
    assert (native["is_source"], source["is_source"]) == (False, True)
    assert native["pages"] == source["pages"]


@needs_build
def test_an_edit_takes_effect_at_once(checkout):
    edited = checkout / "lacewing/reading/render/markdown.py"
    edited.write_text(edited.read_text().replace("'#' * block.level", "'☃' * block.level"))
    found = read_all(checkout)
    assert found["is_source"]
    assert "☃" in str(found["pages"])


@needs_build
def test_a_library_that_cannot_be_loaded_leaves_the_source(checkout):
    (library,) = checkout.glob(f"lacewing/_compiled/*__mypyc{compiled.SUFFIX}")
    library.write_bytes(b"built elsewhere")
    assert read_all(checkout)["is_source"]


def test_no_compiled_module_uses_cached_property():
    """mypyc makes it a plain property, which is worked out at every use."""
    texts = {name: compiled.source_of(name).read_text() for name in compiled.MODULES}
    assert [name for name, text in texts.items() if "cached_property" in text] == []

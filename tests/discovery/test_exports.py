import io
import re
import unicodedata
import zipfile
from itertools import count, islice, product
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacewing.exports import (
    MAX_FILE_NAME_BYTES,
    llms_full_txt,
    llms_txt,
    markdown_file_name,
    zip_export,
)
from lacewing.results import ResultLine

FAILED = ResultLine(ok=False, url="https://a.test/gone", error={})


def line(path, title="Title", **metadata):
    metadata |= {"title": title}
    return ResultLine(ok=True, url=f"https://a.test{path}", markdown="Text.", metadata=metadata)


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://a.test/", "a.test/index.md"),
        ("https://me:secret@a.test/docs/intro", "a.test/docs/intro.md"),
        ("https://a.test/_modules/intro.html", "a.test/_modules/intro.html.md"),
        ("http://localhost:8000/docs/", "localhost+http+8000/docs/index.md"),
        ("https://a.test/Docs/list?page=2", "a.test/docs/list-page-2~.md"),
        ("https://a.test/caf%C3%A9", "a.test/café~.md"),
    ],
)
def test_names_are_readable(url, name):
    assert re.sub("~[0-9a-f]{16}", "~", markdown_file_name(url)) == name


def test_names_never_collide_on_any_file_system():
    segments = ["", "a", "A", "a.", "a.md", "a_md", "index", "index.md", "_", "con", "_con", "%61"]
    segments += ["%C3%A9", "e%CC%81", "a?", "a?b", "a-b", "a#/b", "a" * 300, "a" * 301]
    sites = ["https://a.test", "http://a.test", "https://a.test:81", "https://a.test+http"]
    paths = [*segments, *map("/".join, product(segments, repeat=2))]
    urls = {f"{site}/{path}" for site in sites for path in paths}
    names = {unicodedata.normalize("NFD", markdown_file_name(url)).casefold() for url in urls}
    assert len(names) == len(urls)
    assert not names & {str(folder) for name in names for folder in PurePosixPath(name).parents}


PIECES = ["/", "..", ".", "%2F", "%2e", "\\", "%00", ":", "NUL", "com1", "?", "語" * 50, "a" * 99]


@given(st.lists(st.sampled_from(PIECES) | st.text()).map("".join), st.sampled_from(["", "a.test/"]))
def test_names_are_safe(rest, host):
    name = markdown_file_name(f"https://{host}{rest}")
    assert len(name.encode()) <= MAX_FILE_NAME_BYTES
    for part in name.split("/"):
        assert re.fullmatch(r"\w[\w.+~-]*(?<!\.)", part)
        assert not PureWindowsPath(part).is_reserved()


def test_a_zip_has_one_file_for_each_page():
    lines = [line("/"), FAILED, line("/a", 'A "b"\n---\nc: d'), line("/")]
    archive = zipfile.ZipFile(io.BytesIO(b"".join(zip_export(iter(lines)))))
    assert archive.namelist() == ["a.test/index.md", "a.test/a.md"]
    assert archive.read("a.test/a.md").decode() == (
        '---\nurl: "https://a.test/a"\ntitle: "A \\"b\\" --- c: d"\n---\n\nText.\n'
    )


def test_llms_txt_keeps_titles_as_text():
    lines = [FAILED, line("/", description="About us"), line("/a_(b)", "x](/y)\n# <i>snake_case")]
    assert b"".join(llms_txt(iter(lines))).decode() == (
        "# Title\n\n> About us\n\n## Pages\n\n"
        "- [Title](https://a.test/): About us\n"
        "- [x\\](/y) \\# \\<i\\>snake_case](https://a.test/a_%28b%29)\n"
    )


def test_llms_full_txt():
    assert b"".join(llms_full_txt([line("/", site_name="Site"), FAILED])).decode() == (
        "# Site\n\n---\n\n# Title\n\nSource: https://a.test/\n\nText.\n"
    )


@pytest.mark.parametrize("export", [zip_export, llms_txt, llms_full_txt])
def test_exports_stream(export):
    numbers = count()
    assert all(islice(export(line(f"/{number}") for number in numbers), 5))
    assert next(numbers) <= 5
    assert b"".join(export([]))

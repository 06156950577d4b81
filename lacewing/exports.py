"""A job's results as files. Each export is streamed from result lines, and leaves out failures."""

import re
import time
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from io import RawIOBase
from itertools import chain
from typing import Any, Literal
from urllib.parse import quote, unquote

import orjson

from lacewing.results import ResultLine
from lacewing.urls import host_of, without_credentials

ExportFormat = Literal["zip", "llms.txt", "llms-full.txt", "csv", "xlsx", "parquet"]

# With a folder in front, still within the 260 characters that Windows allows a path.
MAX_FILE_NAME_BYTES = 180

_MAX_SEGMENT_BYTES = 100
_ADDRESS = re.compile(r"(?:(https?)://)?([^/?#]*)/?([^?#]*)(.*)", re.DOTALL)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>~|#$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def markdown_file_name(url: str) -> str:
    """A relative path that no other URL has, on any file system.

    A URL that a path can spell exactly is spelled so: example.com/docs/intro.md. Any other is
    spelled nearly, and ends in `~` and a digest of the URL; no exact name has a `~`.
    """
    url = without_credentials(url)
    address = _ADDRESS.fullmatch(url)
    assert address
    scheme, host, path, tail = address.groups()
    name, _, port = host.rpartition(":") if re.search(r":\d{1,5}$", host) else (host, "", "")
    *folders, leaf = path.split("/")
    site = "+".join(filter(None, [_safe_folder(name), "http" if scheme == "http" else "", port]))
    safe_folders = [_safe_folder(folder) for folder in folders]
    stem = _safe((leaf or "index") + tail)
    exact = "/".join([site, *safe_folders, f"{stem}.md"])
    is_exact = (
        url.startswith(f"{scheme}://{host}/")
        and (_safe_folder(name), safe_folders, stem) == (name, folders, leaf or "index")
        and not (tail or leaf == "index")
        and exact.isascii()
        and len(exact) <= MAX_FILE_NAME_BYTES
    )
    if is_exact:
        return exact
    digest = blake2b(url.encode(errors="surrogatepass"), digest_size=8).hexdigest()
    file = f"{_clipped(stem, 45)}~{digest}.md"
    parts = [site]
    for folder in safe_folders:
        if len("/".join([*parts, folder, file]).encode()) > MAX_FILE_NAME_BYTES:
            break
        parts.append(folder)
    return "/".join([*parts, file])


def markdown_file(line: ResultLine) -> bytes:
    """A page's Markdown, under front matter that says where it came from."""
    front = {"url": line.url, "title": _one_line(line.title or "")}
    # A JSON string is a YAML string too, and nothing in it can end the front matter.
    fields = "".join(f"{name}: {orjson.dumps(value).decode()}\n" for name, value in front.items())
    return f"---\n{fields}---\n\n{_content(line)}\n".encode()


def zip_export(lines: Iterable[ResultLine]) -> Iterator[bytes]:
    """A Markdown file for each page. Only the archive's directory is held until the end."""
    written = _Written()
    lost: list[str] = []
    with zipfile.ZipFile(written, "w") as archive:
        for line in _pages(lines, lost):
            entry = zipfile.ZipInfo(markdown_file_name(line.url), time.gmtime()[:6])
            # A batch may list a URL twice.
            if entry.filename not in archive.NameToInfo:
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, markdown_file(line), zipfile.ZIP_DEFLATED)
                yield written.take()
        if lost:
            archive.writestr("INCOMPLETE.txt", _loss_notice(lost).lstrip())
    yield written.take()


def llms_txt(lines: Iterable[ResultLine]) -> Iterator[bytes]:
    """An index of the pages, in the llms.txt format."""
    heading, pages, lost = _with_heading(lines)
    yield f"{heading}\n## Pages\n\n".encode()
    for line in pages:
        about = _as_text(line.metadata.get("description") or "")
        yield f"- [{_title(line)}]({_link(line)}){about and ': '}{about}\n".encode()
    yield _loss_notice(lost)


def llms_full_txt(lines: Iterable[ResultLine]) -> Iterator[bytes]:
    """Every page's Markdown in one file."""
    heading, pages, lost = _with_heading(lines)
    yield heading.encode()
    for line in pages:
        yield f"\n---\n\n# {_title(line)}\n\nSource: {_link(line)}\n\n{_content(line)}\n".encode()
    yield _loss_notice(lost)


class _Written(RawIOBase):
    """A file that cannot seek, which makes `zipfile` write each byte once and in order."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _safe(segment: str) -> str:
    text = unicodedata.normalize("NFKC", unquote(segment).casefold()).lower()
    text = re.sub(r"[^\w.-]+", "-", text).lstrip(".-")
    text = _clipped(text, _MAX_SEGMENT_BYTES - 1).rstrip(".") or "_"
    return f"_{text}" if _WINDOWS_DEVICE.match(text) else text


def _safe_folder(segment: str) -> str:
    """Only files end in .md, so that no folder takes a file's name."""
    return re.sub(r"\.md$", "_md", _safe(segment))


def _clipped(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _pages(lines: Iterable[ResultLine], lost: list[str]) -> Iterator[ResultLine]:
    """Adds to `lost` the cause of each line that the store has lost."""
    for line in lines:
        if line.ok:
            yield line
        elif line.is_lost:
            lost.append(line.error["detail"])


def _loss_notice(lost: list[str]) -> bytes:
    if not lost:
        return b""
    causes = " ".join(dict.fromkeys(lost))
    return (
        f"\nThis export is incomplete: it lacks {len(lost):,} of the results. {causes}\n".encode()
    )


def _with_heading(lines: Iterable[ResultLine]) -> tuple[str, Iterator[ResultLine], list[str]]:
    """The site's name and description are taken from the first page."""
    lost: list[str] = []
    pages = _pages(lines, lost)
    if (first := next(pages, None)) is None:
        return "# No pages\n", pages, lost
    metadata = first.metadata
    name = _as_text(metadata.get("site_name") or metadata.get("title") or host_of(first.url))
    about = _as_text(metadata.get("description") or "")
    return f"# {name}\n" + (about and f"\n> {about}\n"), chain([first], pages), lost


def _content(line: ResultLine) -> str:
    if markdown := line.markdown or line.full_markdown:
        return markdown.strip("\n")
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", line.text or "")


def _title(line: ResultLine) -> str:
    return _as_text(line.title or "") or _as_text(line.url)


def _link(line: ResultLine) -> str:
    return quote(line.url, safe="%/:?#@!$&'*+,;=[]")


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()


def _as_text(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", _one_line(text))

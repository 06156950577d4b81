"""Where result lines go with `-o`: a JSON Lines file, or a folder of Markdown files.

Neither overwrites or deletes anything that it did not write itself.
"""

import os
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain, count
from pathlib import Path
from typing import Any

import orjson

from cli import terminal
from cli.local.saved_job import SavedJob, not_ours, saved_beside, state_path
from cli.local.table_file import TableFile
from crawler.crawling.frontier import Line, as_stale
from lacewing.duplicates import DuplicateFilter
from lacewing.exports import markdown_file, markdown_file_name
from lacewing.options.schema import dump
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import invalid
from lacewing.results import ResultLine
from lacewing.tabular import format_of
from lacewing.tabular.rows import RowKind

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_OTHER_FILE_SUFFIXES = (".json", ".xls", ".tsv", ".txt", ".md", ".zip", ".gz", ".html", ".xml")
_NOT_IN_MARKDOWN = ("formats", "extract_schema", "summary", "images", "screenshot", "include_links")


def open_output(
    name: str, options: ScrapeOptions, duplicates: DuplicateFilter, rows: RowKind | None = None
) -> "LinesFile | MarkdownFolder | TableFile":
    path = Path(name).expanduser()
    if not path.is_dir() and not name.endswith("/"):
        if format_of(path):
            return TableFile(path, options, rows, duplicates)
        if path.suffix.lower() in _LINES_SUFFIXES:
            return LinesFile(path.resolve(), duplicates)
        if path.exists() or path.suffix.lower() in _OTHER_FILE_SUFFIXES:
            raise invalid(
                f"-o takes a folder or a .jsonl, .csv, .xlsx or .parquet file, not {name!r}.",
                f"Use -o {path.with_suffix('.jsonl')}, or a folder's name.",
            )
    if given := [name for name in dump(options) if name in _NOT_IN_MARKDOWN]:
        raise invalid(
            f"`{given[0]}` cannot apply: a folder holds only Markdown.",
            "Use -o FILE.jsonl or FILE.xlsx.",
        )
    return MarkdownFolder(path, duplicates)


class LinesFile:
    """The first run appends to the file itself. A refresh replaces it only once it is whole."""

    def __init__(self, path: Path, duplicates: DuplicateFilter) -> None:
        self.path = path
        self._duplicates = duplicates
        self.saved = saved_beside(path)

    @property
    def _growing(self) -> Path:
        first = self.saved.run == 1
        return self.path if first else self.path.with_name(f"{self.path.name}.lacewing-partial")

    def check(self) -> None:
        """Raises if the file has a line that no run wrote."""
        ours = set(map(hash, self._lines_that_may_be_written()))
        with self.path.open("rb") as file:
            other = next((written for written in file if hash(written) not in ours), None)
        # A kill may have cut the last one short.
        if other and not any(line.startswith(other) for line in self._lines_that_may_be_written()):
            raise not_ours(self.path)

    def clear(self) -> None:
        self._growing.write_bytes(b"")

    def catch_up(self) -> None:
        """Make the output hold exactly what the run has saved so far."""
        self.clear()
        self.add(self.saved.lines_of(self.saved.run))

    def add(self, lines: Iterable[Line]) -> None:
        self._append(filter(self._duplicates.passes, map(_kept, lines)))

    def finish(self, summary: dict[str, Any]) -> None:
        if summary["stop_reason"] != "limit":
            self._append(filter(self._duplicates.passes, self._unreached(self.saved.run)))
        self._append(self._duplicates.stand_ins())
        self._growing.replace(self.path)

    def suspend(self, summary: dict[str, Any]) -> None:
        """A refresh that is not whole leaves the file as it was."""

    def abandon(self) -> None:
        self._growing.unlink()

    def _append(self, bodies: Iterable[ResultLine]) -> None:
        with self._growing.open("ab") as file:
            file.writelines(map(_as_json, bodies))

    def _unreached(self, run: int) -> Iterator[ResultLine]:
        return (as_stale(line.body) for line in self.saved.unreached(run))

    def _lines_that_may_be_written(self) -> Iterator[bytes]:
        for run in (self.saved.run - 1, self.saved.run):
            bodies = chain(map(_kept, self.saved.lines_of(run)), self._unreached(run))
            yield from map(_as_json, DuplicateFilter(self._duplicates.is_on).apply(bodies))
            # The release wrote a failure in place of the page.
            yield from (_as_json(line.body) for line in self.saved.lines_of(run) if line.last_good)


class MarkdownFolder:
    """A file for each page, named after its URL, and `manifest.json`."""

    def __init__(self, path: Path, duplicates: DuplicateFilter) -> None:
        self.path = path
        self._duplicates = duplicates
        self._private = path / ".lacewing"
        self._private.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.saved = SavedJob(state_path(path))
        self._listed: list[dict[str, Any]] = []

    def check(self) -> None:
        """A file that is not ours is met, and kept, when its page is written."""

    def clear(self) -> None:
        """Failures have no files."""

    def catch_up(self) -> None:
        """Make the output hold what the run has saved so far."""
        self.add(self.saved.lines_of(self.saved.run))

    def add(self, lines: Iterable[Line]) -> None:
        written = []
        for line in lines:
            name = None
            if line.state == "completed" and self._duplicates.passes(line.body):
                written.append(self._write(_file_name(line), markdown_file(line.body)))
                name = written[-1][1]
            self._listed.append(self._listing(line, name))
        self.saved.note_files(written)

    def finish(self, summary: dict[str, Any]) -> None:
        stand_ins = {body.url: body for body in self._duplicates.stand_ins()}
        for page in self._listed:
            wanted = markdown_file_name(page["url"])
            if body := stand_ins.get(page["url"]):
                self.saved.note_files([written := self._write(wanted, markdown_file(body))])
                page["file"] = written[1]
            elif self._duplicates.is_on and "duplicate_of" in page:
                self._delete(wanted)
                page["file"] = None
            elif page["change"] == "removed":
                self._delete(wanted)
        manifest = summary | {
            "pages": sorted(self._listed, key=lambda page: page["url"]),
            "not_reached": [
                self._listing(line) | {"change": None}
                for line in self.saved.unreached(self.saved.run)
            ],
            "skipped_urls": self.saved.skips(),
        }
        content = orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
        self.saved.note_files([self._write("manifest.json", content)])

    suspend = finish

    def abandon(self) -> None:
        """Only pages are written before the end, and an abandoned run has none."""

    def _listing(self, line: Line, name: str | None = None) -> dict[str, Any]:
        body = line.body
        if not name and (known := self.saved.file(_file_name(line))):
            name = known[0]
        listing = {"url": body.url, "ok": body.ok, "file": name}
        if body.duplicate_of:
            listing["duplicate_of"] = body.duplicate_of
        if body.ok:
            return listing | {
                "change": body.change or ("added" if self.saved.run == 1 else None),
                "title": body.title,
                "content_hash": body.content_hash,
            }
        error = {"code": body.error["code"], "detail": body.error["detail"]}
        return listing | {"change": body.change, "error": error}

    def _write(self, wanted: str, content: bytes) -> tuple[str, str, str]:
        """Write under the first name that is free or holds our own file, as we left it."""
        digest = sha256(content).hexdigest()
        last_name, last_digest = self.saved.file(wanted) or (wanted, digest)
        for name in _names(last_name, wanted):
            path = self.path / name
            found = _digest_of(path)
            if found in (None, digest, last_digest):
                break
        if found != digest:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = self._private / "draft"
            draft.write_bytes(content)
            draft.replace(path)
        if name != last_name:
            terminal.say(f"warning: {last_name} is not as Lacewing wrote it; wrote {name} instead.")
        return wanted, name, digest

    def _delete(self, wanted: str) -> None:
        if (known := self.saved.file(wanted)) and _digest_of(self.path / known[0]) == known[1]:
            (self.path / known[0]).unlink()


def _kept(line: Line) -> ResultLine:
    return line.last_good or line.body


def _file_name(line: Line) -> str:
    return markdown_file_name(line.body.url)


def _names(last: str, wanted: str) -> Iterator[str]:
    yield last
    stem, _, suffix = wanted.rpartition(".")
    for number in count(2):
        yield f"{stem}~{number}.{suffix}"


def _digest_of(path: Path) -> str | None:
    """None where nothing is, and empty for what is no plain file."""
    if not os.path.lexists(path):
        return None
    return sha256(path.read_bytes()).hexdigest() if path.is_file() and not path.is_symlink() else ""


def _as_json(body: ResultLine) -> bytes:
    return orjson.dumps(body, option=orjson.OPT_APPEND_NEWLINE)

"""A job's search index: one SQLite file, which can always be built again from the job's lines."""

import fcntl
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from lacewing.options.reading import CHUNK_SIZE
from lacewing.page import Chunk
from lacewing.problems import Code, Problem
from lacewing.reading.render.chunks import page_address, to_chunks
from lacewing.reading.render.outline import Outline
from lacewing.reading.render.unlinked import without_links
from lacewing.results import ResultLine
from lacewing.retrieval.terms import TOKENIZER, indexed, parts_of_names, with_names_split

# A result line, and the outline that was stored beside it.
Stored = tuple[ResultLine, Outline | None]

# Part of an index's file name. Raise it when the tables or the terms change.
VERSION = 1
_LINES_AT_ONCE = 250
_LISTS = ("listing", "collection")
_LONGEST_LINK = 80
_TABLES = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value);
    -- `digest` is the same for copies. `weight` is what a match in it counts for.
    CREATE TABLE IF NOT EXISTS passages (
        id INTEGER PRIMARY KEY, digest BLOB UNIQUE, weight REAL, url, title, headings, text
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
        heading, context, text, content = '', tokenize = "{TOKENIZER}"
    );
    -- Each distinct wording of the links to a page.
    CREATE TABLE IF NOT EXISTS links (id INTEGER PRIMARY KEY, url, words, UNIQUE (url, words));
    CREATE VIRTUAL TABLE IF NOT EXISTS link_terms USING fts5(
        words, content = '', tokenize = "{TOKENIZER}"
    );
    -- `key` stands for the model and the text that it was given.
    CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, key BLOB, vector BLOB);
    CREATE INDEX IF NOT EXISTS vectors_by_key ON vectors (key);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


@contextmanager
def open_index(path: Path | None) -> Iterator["Index"]:
    """With no path, it is a temporary file. Any number of readers may work beside one writer."""
    try:
        if path:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Closing a descriptor of a file would drop the locks that SQLite holds on it.
            with suppress(FileExistsError):
                path.touch(mode=0o600, exist_ok=False)
        database = sqlite3.connect(path or "", timeout=30, check_same_thread=False)
        try:
            yield Index(database)
        finally:
            database.close()
    except (sqlite3.DatabaseError, PermissionError) as error:
        raise Problem(
            Code.UNAVAILABLE,
            f"The search index cannot be used: {error}.",
            hint=f"Check that its disk can be written to, or delete {path} to have it built again.",
        ) from error


@contextmanager
def sole_writer(path: Path, work: str) -> Iterator[None]:
    """Waits until no other process or thread does that work on the file."""
    with path.with_name(f"{path.name}.{work}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def delete_index(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        if not self.value("PRAGMA user_version"):
            # This does not wait its turn. If it is refused, another opener is setting it.
            with suppress(sqlite3.OperationalError):
                database.execute("PRAGMA journal_mode = WAL")
            database.executescript(_TABLES)
        database.execute("PRAGMA synchronous = NORMAL")

    @property
    def lines(self) -> int:
        """How many of the job's lines it has taken in."""
        return int(self.fact("lines") or 0)

    @property
    def size(self) -> int:
        return int(self.value("SELECT max(id) FROM passages") or 0)

    def add(self, lines: Iterable[Stored], skipping: int = 0) -> None:
        """Take in the lines that follow those that it has."""
        unread = islice(lines, skipping, None)
        while batch := list(islice(unread, _LINES_AT_ONCE)):
            with self.database:
                for line, outline in batch:
                    if line.ok and line.url:
                        self._add_page(line, outline)
                self.set_fact("lines", self.lines + len(batch))

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: object) -> None:
        self.database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))

    def value(self, query: str, *values: object) -> Any:
        row = self.database.execute(query, values).fetchone()
        return row and row[0]

    def _add_page(self, line: ResultLine, outline: Outline | None) -> None:
        links: list[tuple[str, str]] = []
        chunks = _chunks_of(line, outline, links)
        length = sum(len(chunk.text) for chunk in chunks) or 1
        linked = min(1, sum(len(words) for _, words in links) / length)
        # A list of contents has the words of every question and the answer to none.
        weight = (1 - linked**2) * (0.9 if line.page_type in _LISTS else 1)
        title, run = line.title, self.database.execute
        for chunk in chunks:
            *above, heading = chunk.headings or [""]
            # Texts such as "Default: off" mean something else under each heading.
            digest = blake2b(f"{heading}\0{chunk.text}".encode(), digest_size=12).digest()
            row = (
                digest,
                max(weight, 0.3) * _substance(chunk.text),
                chunk.url,
                title,
                orjson.dumps(chunk.headings),
            )
            added = run(
                "INSERT OR IGNORE INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)", (*row, chunk.text)
            )
            if added.rowcount:
                context = " ".join(above if chunk.headings else [])
                if not chunk.headings or chunk.headings[0] not in (title or ""):
                    context += f" {title or ''}"
                text = f"{indexed(chunk.text)} {parts_of_names(chunk.text)}"
                run(
                    "INSERT INTO terms (rowid, heading, context, text) VALUES (?, ?, ?, ?)",
                    (added.lastrowid, with_names_split(heading), with_names_split(context), text),
                )
        for url, words in dict.fromkeys((url.partition("#")[0], words) for url, words in links):
            if url != line.url and len(words) <= _LONGEST_LINK:
                added = run("INSERT OR IGNORE INTO links VALUES (NULL, ?, ?)", (url, words))
                if added.rowcount:
                    query = "INSERT INTO link_terms (rowid, words) VALUES (?, ?)"
                    run(query, (added.lastrowid, indexed(words)))


def _substance(text: str) -> float:
    """BM25 favours scraps, and code that repeats a name, over the prose that explains it."""
    code = sum(map(len, text.split("```")[1::2])) / (len(text) or 1)
    return float((len(text) / (len(text) + 200)) ** 0.2 * (1 - 0.35 * code**4))


def _chunks_of(
    line: ResultLine, outline: Outline | None, links: list[tuple[str, str]]
) -> list[Chunk]:
    # An outline that is missing from a line was lost, while its chunks still have their anchors.
    if line.chunks and not (line.markdown and outline):
        return [
            Chunk("", text, chunk["headings"], chunk["url"])
            for chunk in line.chunks
            if (text := without_links(chunk["text"], None, links)[0])
        ]
    text = line.markdown or line.text or line.full_markdown or ""
    markdown, outline = without_links(text, outline if line.markdown else None, links)
    return to_chunks(markdown, outline, page_address(line.url, line.strategy), CHUNK_SIZE)

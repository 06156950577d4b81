"""What a crawl or batch keeps beside its output, in order to resume or refresh.

Each pass over the site is a *run*. A run's commits go here before they go to the output, so the
output can always be made whole again from here.
"""

import asyncio
import sqlite3
import threading
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson
import zstandard

from crawler.crawling.earlier import Remembered
from crawler.crawling.frontier import Line
from crawler.crawling.local import Committed
from lacewing.problems import Code, Problem
from lacewing.results import ResultLine

FORMAT_VERSION = 1
_LINES_AT_ONCE = 200

_TABLES = f"""
    BEGIN;
    CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB);
    -- The frontier's commits in the current run.
    CREATE TABLE journal (outcomes BLOB);
    -- `asked` is the key that was fetched, where `key` is that of the URL it led to.
    CREATE TABLE lines (run INTEGER, key TEXT, asked TEXT, state TEXT, content BLOB);
    CREATE INDEX lines_by_key ON lines (key);
    CREATE INDEX lines_by_asked ON lines (asked);
    CREATE TABLE skips (skip BLOB);
    -- The files that are ours: the name that each should have, the one it got, and its digest.
    CREATE TABLE files (wanted TEXT PRIMARY KEY, name TEXT, digest TEXT);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


def state_path(output: Path) -> Path:
    if output.is_dir():
        return output / ".lacewing" / "state"
    return output.with_name(f".{output.name}.lacewing")


class SavedJob:
    def __init__(self, path: Path) -> None:
        self.path = path
        # It holds the pages and the seed's URL, either of which may be private.
        path.touch(mode=0o600)
        self._database = sqlite3.connect(path, timeout=1, check_same_thread=False)
        # Held by the thread that saves, and by whatever may run meanwhile.
        self._lock = threading.Lock()
        self._compressor = zstandard.ZstdCompressor(level=1)
        self._decompressor = zstandard.ZstdDecompressor()
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            raise _unusable(path, error) from None
        self.run: int = self._fact("run") or 0
        self.is_resumed = bool(self.run) and not self._fact("finished")

    def _open(self) -> None:
        # The lock is held until we close or die, which keeps a second command out.
        self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        version = self._value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise Problem(
                Code.CONFLICT,
                f"{self.path} has format {version}; this Lacewing reads format {FORMAT_VERSION}.",
                hint="Upgrade Lacewing, or give -o another name.",
            )
        self._database.execute("PRAGMA journal_mode = WAL")
        if not version:
            self._database.executescript(_TABLES)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def begin(self, identity: dict[str, Any]) -> None:
        """Go on with the unfinished run, or start the next. `identity` tells jobs apart."""
        saved = self._fact("identity") or {}
        if differing := sorted(
            name for name in saved | identity if saved.get(name) != identity.get(name)
        ):
            if self._has_pages("<="):
                raise _another_job(saved, differing)
            self.is_resumed = False
        if not self.is_resumed:
            self.run += 1
            with self._database:
                self._clear_run()
                self._set(identity=identity, run=self.run, finished=False)

    async def save(self, committed: Committed) -> None:
        """The job goes on while this waits for the disk."""
        asked = {out.line.key: out.entry.key for out in reversed(committed.outcomes) if out.line}
        lines = [
            (self.run, line.key, asked[line.key], line.state, self._pack([line.body, line.memo]))
            for line in committed.lines
        ]
        skips = [(orjson.dumps(skip.to_dict()),) for skip in committed.skips]
        plans = [outcome.plan for outcome in committed.outcomes if outcome.plan]
        database = self._database
        try:
            database.execute("INSERT INTO journal VALUES (?)", [self._pack(committed.journal())])
            database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?)", lines)
            database.executemany("INSERT INTO skips VALUES (?)", skips)
            if plans:
                self._set(plan=plans[-1])
        except BaseException:
            database.rollback()
            raise
        await asyncio.to_thread(self._commit)

    def _commit(self) -> None:
        with self._lock:
            self._database.commit()

    def forget_failures(self, is_final: Callable[[str], bool]) -> None:
        """Those of this run that it tries again, now that it is resumed."""
        failed = self._lines("run = ? AND state = 'failed'", self.run)
        rows = [(rowid,) for rowid, line in failed if not is_final(line.key)]
        with self._database as database:
            database.executemany("DELETE FROM lines WHERE rowid = ?", rows)

    def finish(self) -> None:
        """Keep, for each page, only the latest that is known of it."""
        with self._database as database:
            database.execute(
                "DELETE FROM lines WHERE run < :run"
                " AND (state = 'removed' OR key IN (SELECT key FROM lines WHERE run = :run))",
                {"run": self.run},
            )
            self._set(finished=True, earlier_plan=self._fact("plan"))
            self._clear_run()

    def abandon(self) -> None:
        """Forget this run, as if it had never begun."""
        with self._database as database:
            database.execute("DELETE FROM lines WHERE run = ?", [self.run])
            self._set(finished=True, run=self.run - 1)
            self._clear_run()

    @property
    def revision(self) -> str:
        """It changes whenever the lines do."""
        query = "SELECT rowid, run, content FROM lines ORDER BY rowid DESC LIMIT 1"
        last = self._database.execute(query).fetchone()
        facts = (last, self.run, self._fact("finished"), self._value("SELECT count(*) FROM lines"))
        return sha256(repr(facts).encode()).hexdigest()[:16]

    @property
    def has_earlier_pages(self) -> bool:
        return self._has_pages("<")

    def journal(self) -> Iterator[list[dict[str, Any]]]:
        for (outcomes,) in self._database.execute("SELECT outcomes FROM journal ORDER BY rowid"):
            yield self._unpack(outcomes)

    def lines_of(self, run: int) -> Iterator[Line]:
        return (line for _, line in self._lines("run = ? ORDER BY rowid", run))

    def unreached(self, run: int) -> Iterator[Line]:
        """Pages of the runs before that one, which it has no line for."""
        condition = "run < ? AND key NOT IN (SELECT key FROM lines WHERE run = ?) ORDER BY rowid"
        for _, line in self._lines(condition, run, run):
            if page := Remembered.of(line):
                yield Line(
                    key=line.key, state="completed", body=page.body, memo={"outline": page.outline}
                )

    def skips(self) -> list[dict[str, Any]]:
        return [orjson.loads(skip) for (skip,) in self._database.execute("SELECT skip FROM skips")]

    def file(self, wanted: str) -> tuple[str, str] | None:
        """The name and digest of the file that we last wrote for that name."""
        query = "SELECT name, digest FROM files WHERE wanted = ?"
        found: tuple[str, str] | None = self._database.execute(query, [wanted]).fetchone()
        return found

    def note_files(self, files: list[tuple[str, str, str]]) -> None:
        with self._database as database:
            database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", files)

    # The three methods of `EarlierCrawl`.

    async def plan(self) -> dict[str, Any]:
        with self._lock:
            return self._fact("earlier_plan") or {}

    async def recall(self, key: str) -> Line | None:
        condition = "(key = ? OR asked = ?) AND run < ? ORDER BY run DESC, key != ? LIMIT 1"
        with self._lock:
            return next((line for _, line in self._lines(condition, key, key, self.run, key)), None)

    async def lines(self, cursor: int) -> tuple[list[Line], int | None]:
        condition = "rowid > ? AND run < ? ORDER BY rowid LIMIT ?"
        with self._lock:
            rows = list(self._lines(condition, cursor, self.run, _LINES_AT_ONCE))
        return [line for _, line in rows], rows[-1][0] if len(rows) == _LINES_AT_ONCE else None

    def _lines(self, condition: str, *values: object) -> Iterator[tuple[int, Line]]:
        query = f"SELECT rowid, key, state, content FROM lines WHERE {condition}"
        for rowid, key, state, content in self._database.execute(query, values):
            body, memo = self._unpack(content)
            yield rowid, Line(key=key, state=state, body=ResultLine(body), memo=memo)

    def _has_pages(self, comparison: str) -> bool:
        query = f"SELECT 1 FROM lines WHERE state = 'completed' AND run {comparison} ? LIMIT 1"
        return bool(self._value(query, self.run))

    def _clear_run(self) -> None:
        self._database.execute("DELETE FROM journal")
        self._database.execute("DELETE FROM skips")

    def _fact(self, name: str) -> Any:
        return orjson.loads(self._value("SELECT value FROM facts WHERE name = ?", name) or "null")

    def _set(self, **facts: object) -> None:
        rows = [(name, orjson.dumps(value)) for name, value in facts.items()]
        self._database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)

    def _value(self, query: str, *values: object) -> Any:
        row = self._database.execute(query, values).fetchone()
        return row and row[0]

    def _pack(self, value: object) -> bytes:
        return self._compressor.compress(orjson.dumps(value))

    def _unpack(self, packed: bytes) -> Any:
        return orjson.loads(self._decompressor.decompress(packed))


def saved_beside(output: Path) -> SavedJob:
    """The state of an output that is one file."""
    state = state_path(output)
    if output.exists() and output.stat().st_size and not state.exists():
        raise not_ours(output)
    output.parent.mkdir(parents=True, exist_ok=True)
    if state.exists() and not output.exists():
        # The user deleted the output in order to start again.
        SavedJob(state).close()
        state.unlink()
    saved = SavedJob(state)
    output.touch()
    return saved


def not_ours(output: Path) -> Problem:
    return Problem(
        Code.CONFLICT,
        f"{output} holds something that this command did not write.",
        hint="Give -o another name, or delete the file to start again.",
    )


def _unusable(path: Path, error: sqlite3.DatabaseError) -> Problem:
    if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
        return Problem(
            Code.CONFLICT,
            "Another lacewing command is writing to this output.",
            hint="Wait for it to end, or give -o another name.",
        )
    return Problem(
        Code.CONFLICT,
        f"The saved state in {path} cannot be used: {error}.",
        hint="Give -o another name, or delete the output and that file to start again.",
    )


def _another_job(saved: dict[str, Any], differing: list[str]) -> Problem:
    what = f"a crawl of {saved['url']}" if "url" in saved else "a batch"
    if {"url", "urls"} & set(differing):
        detail = f"This output holds {what}{'' if 'url' in saved else ' of another list'}."
    else:
        flags = ", ".join("--" + name.replace("_", "-") for name in differing)
        detail = f"This output holds {what} that was made with other options: {flags}."
    return Problem(
        Code.CONFLICT, detail, hint="Give -o another name, or delete the output to start again."
    )

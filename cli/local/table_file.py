"""`-o` with a CSV, XLSX or Parquet file, which is written whole from the saved lines."""

from collections.abc import Iterable
from hashlib import file_digest
from itertools import chain
from pathlib import Path
from typing import Any

from cli import terminal
from cli.local.saved_job import not_ours, saved_beside
from crawler.crawling.frontier import Line, as_stale
from lacewing.duplicates import DuplicateFilter
from lacewing.options.jobs import CrawlOptions
from lacewing.options.scrape import ScrapeOptions
from lacewing.results import ResultLine
from lacewing.tabular import format_of, write_table
from lacewing.tabular.rows import RowKind, row_kind, rows_of


class TableFile:
    def __init__(
        self, path: Path, options: ScrapeOptions, rows: RowKind | None, duplicates: DuplicateFilter
    ) -> None:
        self.path = path.resolve()
        self._format = format_of(path) or ""
        self._rows = row_kind(options, rows)
        # The pages that a list no longer leads to are no part of it.
        self._is_list = isinstance(options, CrawlOptions) and options.paginate
        self.saved = saved_beside(self.path)
        self._duplicates = duplicates

    def check(self) -> None:
        """Raises if the file is not as we left it: a spreadsheet is often edited."""
        ours = {known[1] for name in ("table", "draft") if (known := self.saved.file(name))}
        if self.path.exists() and self.path.stat().st_size and _digest(self.path) not in ours:
            raise not_ours(self.path)

    def clear(self) -> None:
        """Nothing is written before the end."""

    catch_up = abandon = clear

    def add(self, lines: Iterable[Line]) -> None:
        """They are saved, and no column's type is known before the last."""

    def finish(self, summary: dict[str, Any]) -> None:
        unreached = (
            ()
            if summary["stop_reason"] == "limit" or self._is_list
            else self.saved.unreached(self.saved.run)
        )
        self._write(as_stale(line.body) for line in unreached)

    def suspend(self, summary: dict[str, Any]) -> None:
        """A first run gives what it has. A refresh that is not whole leaves the file as it was."""
        if self.saved.run == 1:
            self._write(())

    def _write(self, more: Iterable[ResultLine]) -> None:
        bodies = (line.last_good or line.body for line in self.saved.lines_of(self.saved.run))
        rows = rows_of(self._duplicates.apply(chain(bodies, more)), self._rows)
        draft = self.path.with_name(f"{self.path.name}.lacewing-partial")
        try:
            with draft.open("wb") as file:
                table = write_table(rows, self._format, file)
            self.check()
            # Noted on both sides of the move, so that a kill leaves a file that we know.
            digest = _digest(draft)
            self.saved.note_files([("draft", draft.name, digest)])
            draft.replace(self.path)
            self.saved.note_files([("table", self.path.name, digest)])
        finally:
            draft.unlink(missing_ok=True)
        for warning in table.warnings:
            terminal.say(f"warning: {warning}")
        terminal.say(f"The table has {table.count:,} rows of {self._rows}.")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()

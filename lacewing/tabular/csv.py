"""CSV in UTF-8, in which no text can run as a formula."""

import re
from typing import IO, Any

from lacewing.tabular.columns import Column, Table

# Spreadsheets skip white space before a formula, and some take the full-width signs too.
FORMULA = re.compile(r"[\s\x00-\x1f]*[=+\-@＝＋－＠]|[\t\r\n]")


def write(table: Table, file: IO[bytes]) -> None:
    file.write(f"{','.join(_quoted(column.name) for column in table.columns)}\r\n".encode())
    for row in table:
        # Readers skip an empty line.
        line = ",".join(map(_field, row, table.columns)) or '""'
        file.write(f"{line}\r\n".encode())


def _field(value: Any, column: Column) -> str:
    if value is None:
        return ""
    if column.type == "text":
        return _quoted(value)
    return str(value).lower() if column.type == "boolean" else str(value)


def _quoted(text: str) -> str:
    """Quoted text stays in one cell, whichever separator a spreadsheet guesses."""
    safe = f"'{text}" if FORMULA.match(text) else text
    return '"' + safe.replace('"', '""') + '"'

"""A table whose columns, and their types, are learnt from its rows."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import IO, Any, Literal

import orjson

Row = dict[str, Any]
Type = Literal["text", "integer", "number", "boolean", "date", "datetime"]

MAX_COLUMNS = 1000
OVERFLOW_COLUMN = "other_fields"
# A spreadsheet keeps no more digits of a number.
_MOST_DIGITS = 15
_NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?").fullmatch
_ISO_DATE = re.compile(
    r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(Z|[+-]\d\d:?\d\d)?)?", re.ASCII
).fullmatch
_WIDER: dict[frozenset[Type], Type] = {
    frozenset({"integer", "number"}): "number",
    frozenset({"date", "datetime"}): "datetime",
}


class Cell(str):
    """Text that counts as a number if its whole column reads as numbers."""


class Price(Cell):
    """Its zeros at the end mean nothing."""


class Column:
    def __init__(self, name: str) -> None:
        self.name = name
        self.type: Type = "text"
        self.has_time_zone = False
        self._types: set[Type] = set()
        self._decimals: set[int] = set()
        self._has_padding = False

    @property
    def decimals(self) -> int | None:
        """How many each of its numbers was written with, if all agree."""
        return next(iter(self._decimals)) if len(self._decimals) == 1 else None

    def note(self, value: Any) -> None:
        if value is not None and value != "" and "text" not in self._types:
            self._types.add(self._type_of(value))

    def decide(self) -> None:
        # Beside 3.9, 3.10 is a version. Beside 3.95, it is an amount.
        if self._has_padding and len(self._decimals - {0}) > 1:
            self.type = "text"
        elif len(self._types) == 1:
            (self.type,) = self._types
        else:
            self.type = _WIDER.get(frozenset(self._types), "text")

    def _type_of(self, value: Any) -> Type:
        if isinstance(value, bool):
            return "boolean"
        if isinstance(value, int):
            return "integer" if abs(value) < 10**_MOST_DIGITS else "text"
        if isinstance(value, float):
            return "number"
        if isinstance(value, Cell) and (numeral := _NUMERAL(value)):
            fraction = numeral[1] or ""
            if not fraction and len(value.lstrip("-")) > _MOST_DIGITS:
                return "text"
            # A double that a program printed has up to 17, and loses none.
            if len(value.lstrip("-0.")) > _MOST_DIGITS + 1 and repr(float(value)) != value:
                return "text"
            self._decimals.add(len(fraction))
            if isinstance(value, Price):
                return "number"
            self._has_padding |= len(fraction) > 1 and fraction.endswith("0")
            return "number" if fraction else "integer"
        if date := _ISO_DATE(value):
            try:
                as_datetime(value)
            except (ValueError, OverflowError):
                return "text"
            self.has_time_zone |= bool(date[2])
            return "datetime" if date[1] else "date"
        return "text"


class Table:
    """The rows wait in `spool`, since the last may bring a new column or change one's type."""

    def __init__(self, rows: Iterable[Row], spool: IO[bytes]) -> None:
        self.count = 0
        self.warnings: list[str] = []
        self._spool = spool
        self._columns: dict[str, Column] = {}
        for row in rows:
            self._add(row)
        # Readers refuse a file with no column.
        self.columns = list(self._columns.values()) or [Column("url")]
        for column in self.columns:
            column.decide()

    def __iter__(self) -> Iterator[list[Any]]:
        """Each row's values. A number or a date may still be the text that it was given as."""
        self._spool.seek(0)
        for row in map(orjson.loads, self._spool):
            yield [_fitted(row.get(column.name), column) for column in self.columns]

    def _add(self, row: Row) -> None:
        columns = self._columns
        for name in row:
            if name not in columns and len(columns) < MAX_COLUMNS:
                columns[name] = Column(name)
        if len(columns) >= MAX_COLUMNS and (
            rest := {name: row[name] for name in row if name not in columns}
        ):
            columns.setdefault(OVERFLOW_COLUMN, Column(OVERFLOW_COLUMN))
            row = {name: row[name] for name in row if name not in rest}
            row[OVERFLOW_COLUMN] = orjson.dumps(rest).decode()
        for name, value in row.items():
            columns[name].note(value)
        self._spool.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        self.count += 1


def as_datetime(text: str) -> datetime:
    """In UTC if the text gives a zone, and else as it is written."""
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _fitted(value: Any, column: Column) -> Any:
    if column.type != "text":
        return None if value == "" else value
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()

"""A Parquet file, written a row group at a time."""

from collections.abc import Callable, Iterator
from datetime import date
from typing import IO, Any

import pyarrow
from pyarrow.parquet import ParquetWriter

from lacewing.tabular.columns import Column, Table, as_datetime

_GROUP_BYTES = 16 << 20
# About what Python takes for a value, beside its text.
_CELL_BYTES = 40
_TYPES: dict[str, tuple[Any, Callable[[Any], object]]] = {
    "text": (pyarrow.string(), str),
    "integer": (pyarrow.int64(), int),
    "number": (pyarrow.float64(), float),
    "boolean": (pyarrow.bool_(), bool),
    "date": (pyarrow.date32(), date.fromisoformat),
    "datetime": (pyarrow.timestamp("us"), as_datetime),
}


def write(table: Table, file: IO[bytes]) -> None:
    schema = pyarrow.schema([(column.name, _type_of(column)) for column in table.columns])
    with ParquetWriter(file, schema, compression="zstd") as writer:
        for rows in _groups(table):
            arrays = list(map(_array, zip(*rows, strict=True), table.columns))
            writer.write_batch(pyarrow.record_batch(arrays, schema=schema))


def _type_of(column: Column) -> Any:
    is_utc = column.type == "datetime" and column.has_time_zone
    return pyarrow.timestamp("us", "UTC") if is_utc else _TYPES[column.type][0]


def _array(values: tuple[Any, ...], column: Column) -> Any:
    convert = _TYPES[column.type][1]
    return pyarrow.array([one if one is None else convert(one) for one in values], _type_of(column))


def _groups(table: Table) -> Iterator[list[list[Any]]]:
    rows, size = [], 0
    for row in table:
        rows.append(row)
        size += _CELL_BYTES * len(row) + sum(len(one) for one in row if isinstance(one, str))
        if size >= _GROUP_BYTES:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows

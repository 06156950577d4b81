"""Results as one table, in CSV, XLSX or Parquet.

`rows` turns result lines into flat rows, and `columns` holds those on disk until each column's
type is known. Each format has a module with a `write`, which is imported only when it is used.
"""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Literal, get_args

from lacewing.tabular.columns import Row, Table

TableFormat = Literal["csv", "xlsx", "parquet"]
TABLE_FORMATS: tuple[TableFormat, ...] = get_args(TableFormat)
MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}
_CHUNK_BYTES = 1 << 16


def format_of(path: Path) -> TableFormat | None:
    return next((one for one in TABLE_FORMATS if path.suffix.lower() == f".{one}"), None)


def write_table(rows: Iterable[Row], format: str, file: IO[bytes]) -> Table:
    """Returns the table, for its count of rows and its warnings."""
    with TemporaryFile() as spool:
        table = Table(rows, spool)
        import_module(f"{__name__}.{format}").write(table, file)
    return table


def table_export(rows: Iterable[Row], format: str) -> Iterator[bytes]:
    with TemporaryFile() as file:
        write_table(rows, format, file)
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk

"""An Excel workbook, written a row at a time."""

from datetime import datetime
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook

from lacewing.tabular.columns import Column, Table, as_datetime

# Excel's own limits. It counts characters in UTF-16, and takes 1900 for a leap year.
ROWS_IN_A_SHEET = 1_048_575
_LONGEST_TEXT = 32_767
_FIRST_DAY = datetime(1900, 3, 1)
_CUT = " [cut: too long for a cell]"
_DATE_FORMATS = {"date": "yyyy-mm-dd", "datetime": "yyyy-mm-dd hh:mm:ss"}


def write(table: Table, file: IO[bytes]) -> None:
    with TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        styles = [book.add_format({"num_format": _format_of(one)}) for one in table.columns]
        sheet, cut = _add_sheet(book, table), 0
        for count, row in enumerate(table):
            if count and not count % ROWS_IN_A_SHEET:
                sheet = _add_sheet(book, table)
            for index, value in enumerate(row):
                if value is not None:
                    place = count % ROWS_IN_A_SHEET + 1, index
                    cut += _write_cell(sheet, place, value, table.columns[index], styles[index])
        book.close()
    if cut:
        table.warnings.append(
            f"Excel takes {_LONGEST_TEXT:,} characters in a cell, so {cut:,} were cut short."
            " CSV and Parquet keep them whole."
        )


def _add_sheet(book: Workbook, table: Table) -> Any:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(table.columns) - 1, 20)
    for index, column in enumerate(table.columns):
        _write_text(sheet, (0, index), column.name, bold)
    return sheet


def _format_of(column: Column) -> str:
    if column.type == "number" and column.decimals:
        return "0." + "0" * column.decimals
    # "@" keeps a text from becoming a formula when its cell is edited.
    return {"text": "@", "integer": "0", **_DATE_FORMATS}.get(column.type, "General")


def _write_cell(sheet: Any, place: tuple[int, int], value: Any, column: Column, style: Any) -> bool:
    """Returns whether it was cut short."""
    if column.type in ("integer", "number"):
        sheet.write_number(*place, float(value), style)
    elif column.type == "boolean":
        sheet.write_boolean(*place, value)
    elif column.type in _DATE_FORMATS and (moment := as_datetime(value)) >= _FIRST_DAY:
        sheet.write_datetime(*place, moment, style)
    else:
        return _write_text(sheet, place, value, style)
    return False


def _write_text(sheet: Any, place: tuple[int, int], text: str, style: Any) -> bool:
    units = text.encode("utf-16-le")
    if is_cut := len(units) > 2 * _LONGEST_TEXT:
        text = units[: 2 * (_LONGEST_TEXT - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own markup, and write it unescaped.
        sheet.write_rich_string(*place, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(*place, text, style)
    return is_cut

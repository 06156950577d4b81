"""Scrapy's CSV feed, made safe to open in a spreadsheet and whole for items that differ."""

import csv
import json
from collections.abc import Iterable, Mapping
from io import BytesIO
from tempfile import TemporaryFile
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import CsvItemExporter
from scrapy.utils.serialize import ScrapyJSONEncoder

from lacewing.tabular.csv import FORMULA


class SafeCsvExporter(CsvItemExporter):
    """Scrapy's takes its columns from the first item, and drops the fields that only later ones
    have. So unless the columns are given, rows wait in a temporary file until all are known."""

    def __init__(self, file: BytesIO, **options: Any) -> None:
        # Quoted text stays in one cell, whichever separator a spreadsheet guesses.
        super().__init__(file, **{"quoting": csv.QUOTE_NONNUMERIC, **options})
        self._encoder = ScrapyJSONEncoder(ensure_ascii=False)
        self._columns: dict[str, None] = {}
        self._waiting = None if self.fields_to_export else TemporaryFile()  # noqa: SIM115

    def export_item(self, item: Any) -> None:
        if self._waiting is None:
            return super().export_item(item)
        row = dict(self.get_serialized_fields(item, include_empty=False))
        self._columns |= dict.fromkeys(ItemAdapter(item).field_names())
        self._waiting.write(ScrapyJSONEncoder().encode(row).encode() + b"\n")
        return None

    def finish_exporting(self) -> None:
        if self._waiting:
            with self._waiting as rows:
                self.fields_to_export = list(self._columns)
                rows.seek(0)
                for row in rows:
                    super().export_item(json.loads(row))
        super().finish_exporting()

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if "serializer" not in field and isinstance(value, dict | list | tuple):
            return self._encoder.encode(value)
        return super().serialize_field(field, name, value)

    def _build_row(self, values: Iterable[Any]) -> Iterable[Any]:
        for cell in super()._build_row(values):
            is_plain = cell is None or isinstance(cell, int | float)
            yield cell if is_plain or not FORMULA.match(str(cell)) else f"'{cell}"

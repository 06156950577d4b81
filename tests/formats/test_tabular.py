import csv
import io
import json
import random
from datetime import UTC, date, datetime

import openpyxl
import pytest
from pyarrow import parquet

from lacewing.results import ResultLine
from lacewing.tabular import columns, table_export, write_table, xlsx
from lacewing.tabular.rows import rows_of


def line(url="https://a.example/", **members):
    return ResultLine(ok=True, url=url, **members)


def read_back(rows, format):
    file = io.BytesIO(b"".join(table_export(rows, format)))
    if format == "parquet":
        return parquet.read_table(file).to_pylist()
    if format == "csv":
        return list(csv.DictReader(io.StringIO(file.getvalue().decode(), newline="")))
    found = []
    for sheet in openpyxl.load_workbook(file):
        assert all(cell.data_type != "f" and not cell.hyperlink for row in sheet for cell in row)
        names, *values = sheet.values
        found += [dict(zip(names, row, strict=True)) for row in values]
    return found


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("n", ["1", "-20", None], [1, -20, None]),
        ("n", ["1", "2.5"], [1.0, 2.5]),
        ("n", ["3.10", "3.95"], [3.1, 3.95]),
        ("n", ["0.30000000000000004"], [0.30000000000000004]),
        ("price", ["7", "3.10", "2.5"], [7.0, 3.1, 2.5]),
        ("day", ["2024-02-29"], [date(2024, 2, 29)]),
        ("at", ["2024-02-29T10:00+02:00"], [datetime(2024, 2, 29, 8, tzinfo=UTC)]),
        ("at", ["2024-02-29 10:00"], [datetime(2024, 2, 29, 10)]),
        # Each of these would lose something as a number or a date.
        ("n", ["3.10", "3.9"], None),
        ("n", ["12", "007"], None),
        ("n", ["12", "n/a"], None),
        ("n", ["1234567890123456789"], None),
        ("n", ["1e5", "1,234"], None),
        ("SKU", ["501001"], None),
        ("day", ["2023-02-29"], None),
    ],
)
def test_a_column_has_the_type_that_all_its_cells_have(name, cells, values):
    rows = rows_of([line(records=[{name: cell} for cell in cells])], "records")
    found = [row[name] for row in read_back(rows, "parquet")]
    assert found == (values or cells)
    assert list(map(type, found)) == list(map(type, values or cells))


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
def test_text_stays_text(format):
    draw = random.Random(1).choices
    texts = ["=1+1", "{=A1}", "-2", "@a", "https://a.example/", "<r><t>&</t></r>", "TRUE"]
    texts += ["a" + "".join(draw('=,;"\n <>&é😀0', k=9)) for _ in range(100)]
    found = read_back([{"=name": text} for text in texts], format)
    if format == "csv":
        assert found == [{"'=name": "'" * (text[0] in "=-@") + text} for text in texts]
    else:
        assert found == [{"=name": text} for text in texts]


def test_a_workbook_keeps_within_the_limits_of_excel(monkeypatch):
    monkeypatch.setattr(xlsx, "ROWS_IN_A_SHEET", 2)
    rows = [
        {"n": 1, "on": "1850-01-01"},
        {"n": 2, "on": "2024-01-01"},
        {"n": 3, "a": "😀" * 20_000},
    ]
    first, second, third = read_back(rows, "xlsx")
    assert (first["on"], second["on"], third["n"]) == ("1850-01-01", datetime(2024, 1, 1), 3)
    assert third["a"].endswith("too long for a cell]")
    assert "1 were cut short" in write_table(rows, "xlsx", io.BytesIO()).warnings[0]


def test_fields_past_the_last_column_are_kept_together(monkeypatch):
    monkeypatch.setattr(columns, "MAX_COLUMNS", 2)
    found = read_back([{"a": 1}, {"b": True, "c": 3}], "parquet")
    assert found[1] == {"a": None, "b": True, "other_fields": '{"c":3}'}


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
def test_no_rows_make_a_file_that_opens(format):
    assert read_back([], format) == []


def test_a_product_has_one_row():
    product = {"name": "1984", "price": "9.50", "sku": "12", "rating": {"value": 4.5}, "images": []}
    lines = [
        line(product=product),
        line(product=None),
        line("https://a.example/b", product=product),
    ]
    assert read_back(rows_of(lines, "products"), "parquet") == [
        {"url": "https://a.example/", "name": "1984", "price": 9.5, "sku": "12"}
        | {"rating.value": 4.5, "images": None}
    ]


def test_records_are_joined_without_repeats_of_a_page_or_a_card():
    one, two = ({"title": name, "url": f"https://a.example/{name}"} for name in "ab")
    alike = [{"n": "1"}, {"n": "1"}]
    lines = [line(records=records) for records in ([one], [one, two], alike, alike)]
    assert [row.get("title") or row["n"] for row in rows_of(lines, "records")] == list("ab11")


def test_own_fields_are_columns_and_their_one_list_gives_the_rows():
    page = line(
        extracted={"shop": "A", "wares": [{"name": "x", "tags": ["t"]}, {"name": "y"}]},
        json={"open": True, "shop": "B"},
    )
    first, second = rows_of([page], "items")
    assert (json.loads(first.pop("tags")), second["name"]) == (["t"], "y")
    assert first == {"name": "x", "shop": "A", "shop_": "B", "open": True, "page_url": page.url}

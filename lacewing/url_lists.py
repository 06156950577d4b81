"""A list of URLs as people save it: a text file, or a spreadsheet's export."""

import csv
import re
from collections import Counter
from contextlib import suppress

from w3lib.encoding import html_to_unicode

from lacewing.problems import invalid

MAX_LIST_BYTES = 100 * 1024 * 1024

_MAX_ROW_LINES = 200

Row = list[str]

_WITH_SCHEME = re.compile(r"(?:[a-z]{2,10}:)?//(?!\s)|htt?ps?\W", re.IGNORECASE)
_BARE = re.compile(
    r"(?:(?:[\w-]+\.)+[^\W\d_][\w-]+|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
# The names that a column of URLs goes by, most telling first.
_COLUMN_NAMES = [
    re.compile(names, re.IGNORECASE)
    for names in (
        r"ur[li]s?",
        r"(?:page|full)[ _-]?urls?|links?|address(?:es)?|loc|href|permalink",
        r"(?:\w+[ _-])?(?:urls?|web ?sites?|sites?|pages?|domains?)",
    )
]
# A column may be headed #, and a row numbered #1.
_COMMENT = re.compile(r"""\s*(?:#(?!\d*[,;\t|])|//\s|"#[^"]*"[,;\s]*$)""")
_COMMENTED_HEADER = re.compile(r"^#\s*(?=url\s*[,;\t|])", re.IGNORECASE)
# A blank line, a line drawn under a header, or the end of a Markdown fence.
_RULE = re.compile(r"[\s|:=`-]*")
_DECORATION = re.compile(r"^(?:[-*•]|\d+[.)])\s+(?=<?http)| #\s[^,;\t]*$")


def read_url_list(data: bytes) -> list[str]:
    """The entries in order. Below the header, one that is no URL stays, to fail on its own."""
    rows = _rows(_lines(data))
    if len(rows) == 1 and all(map(_WITH_SCHEME.match, filter(None, rows[0]))):
        rows = [[cell] for cell in rows[0] if cell]
    column, start = _named_column(rows) or _likeliest_column(rows)
    header = rows[start - 1] if start else None
    urls = [_cell(row, column) for row in rows[start:] if row != header]
    if garbled := next((url for url in urls if "\ufffd" in url), None):
        raise invalid(f"The URL {garbled[:200]!r} is not in UTF-8.", "Save the list as UTF-8.")
    return urls


def _lines(data: bytes) -> list[str]:
    if len(data) > MAX_LIST_BYTES:
        raise invalid(f"The list is larger than {MAX_LIST_BYTES >> 20} MB.", "Split the list.")
    text = html_to_unicode("charset=utf-8", data)[1].replace("\ufeff", "").rstrip("\x00\x1a")
    if "\x00" in text:
        raise invalid(
            "The list is not UTF-8 text; it may be a workbook, an archive or UTF-16 with no BOM.",
            "Save it as text or CSV in UTF-8.",
        )
    lines = [_COMMENTED_HEADER.sub("", line) for line in re.split(r"\r\n?|\n", text)]
    return [line for line in lines if not _RULE.fullmatch(line)]


def _rows(lines: list[str]) -> list[Row]:
    """A URL may hold commas and semicolons, so lines are split only where that is evident."""
    plain = [_plain(line) for line in lines if not _COMMENT.match(line)]
    whole = [[entry] for line in plain for entry in _entries(line)]
    marks = [mark for mark in "\t;,|" if any(mark in line for line in plain)]
    tables = [_split(lines, mark) for mark in marks]
    for table in tables:
        if (named := _named_column(table)) and len(table[named[1] - 1]) > 1:
            return table
    if _named_column(whole):
        return whole
    if evident := [table for table in tables if _is_table(table, plain)]:
        return max(evident, key=_tidiness)
    for table in tables:
        if (rows := _with_urls(table)) and all(len(row) > 1 for row in rows):
            raise invalid(
                f"It is unclear whether {rows[0][1][:80]!r} is part of the URL {rows[0][0][:200]!r}"
                " or a second column.",
                "Add a header line: url for whole lines, or a name for each column.",
            )
    return whole


def _entries(line: str) -> list[str]:
    words = line.split()
    return words if all(map(_WITH_SCHEME.match, words)) else [line]


def _split(lines: list[str], mark: str) -> list[Row]:
    rows = []
    at = 0
    while at < len(lines):
        row, size = ([], 1) if _COMMENT.match(lines[at]) else _row_at(lines, at, mark)
        if any(cells := [_plain(cell) for cell in row]):
            rows.append(cells)
        at += size
    return rows


def _row_at(lines: list[str], at: int, mark: str) -> tuple[Row, int]:
    """A row, and how many lines it takes: a quoted cell may hold line breaks."""
    if '"' in lines[at]:
        reader = csv.reader(lines[at : at + _MAX_ROW_LINES], delimiter=mark, skipinitialspace=True)
        with suppress(csv.Error):
            row = next(reader)
            # A quote that is never closed would take the lines after it into one cell.
            if "".join(lines[at : at + reader.line_num]).count('"') % 2 == 0:
                return row, reader.line_num
    return lines[at].split(mark), 1


def _plain(cell: str) -> str:
    """Without the bullets, quotes and remarks that lists put around a URL."""
    cell = _DECORATION.sub("", cell.strip()).rstrip()
    if cell[:1] + cell[-1:] in ('""', "''", "<>", "“”") and '"' not in cell[1:-1]:
        return cell[1:-1].strip()
    return cell.removeprefix('"') if cell.count('"') == 1 else cell


def _is_table(rows: list[Row], lines: list[str]) -> bool:
    """Whether the split rows show what no list of whole URLs would."""
    data = _with_urls(rows)
    if not data:
        return False
    first = rows.index(data[0])
    if first and len(rows[first - 1]) == len(data[0]) > 1 and all(len(row) > 1 for row in data):
        return True
    wide = [row for row in data if len(row) > 1]
    if 2 * len(wide) <= len(data):
        return False
    # A URL has no spaces, tabs or quotes of its own.
    return any(re.search(r'[\s"]', line) for line in lines[first:]) or any(
        not _is_url(row[0]) or not all(row) or any(map(_WITH_SCHEME.match, row[1:])) for row in wide
    )


def _tidiness(rows: list[Row]) -> tuple[int, int]:
    """The right separator gives the most rows one width, and leaves the shortest URLs."""
    data = _with_urls(rows)
    widths = Counter(len(row) for row in data if len(row) > 1)
    return max(widths.values()), -sum(len(next(filter(_is_url, row))) for row in data)


def _named_column(rows: list[Row]) -> tuple[int, int] | None:
    """The column that a header names, and the first row below that header."""
    taken: Counter[int] = Counter()
    for index, row in enumerate(rows[:100]):
        if with_urls := {column for column, cell in enumerate(row) if _is_url(cell)}:
            taken.update(with_urls)
            continue
        # A table's title may name its site. More URLs than that are data, and this is no header.
        in_title = 1 if len(row) > 1 else 0
        for names in _COLUMN_NAMES:
            columns = [
                column
                for column, cell in enumerate(row)
                if names.fullmatch(cell)
                and taken[column] <= in_title
                and any(_is_url(_cell(below, column)) for below in rows[index + 1 :])
            ]
            if len(columns) == 1:
                return columns[0], index + 1
    return None


def _likeliest_column(rows: list[Row]) -> tuple[int, int]:
    """The one column that holds URLs, and its first row that does."""
    for holds_url in (_WITH_SCHEME.match, _is_url):
        counts = Counter(i for row in rows for i, cell in enumerate(row) if holds_url(cell))
        columns = sorted(i for i, count in counts.items() if 2 * count >= max(counts.values()))
        if len(columns) > 1:
            raise invalid(
                f"Columns {columns[0] + 1} and {columns[1] + 1} both hold URLs.",
                "Add a header line in which the one to fetch is named url.",
            )
        if columns:
            start = next(i for i, row in enumerate(rows) if _is_url(_cell(row, columns[0])))
            return columns[0], start
    raise invalid("The list has no URLs.", "Put one URL on each line, or in a column named url.")


def _with_urls(rows: list[Row]) -> list[Row]:
    return [row for row in rows if any(map(_is_url, row))]


def _is_url(cell: str) -> bool:
    """Whether it was meant as a URL, valid or not."""
    return bool(_WITH_SCHEME.match(cell) or _BARE.fullmatch(cell))


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""

"""Writes blocks as HTML, mending the words that line ends broke."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import chain, groupby, pairwise

from lacewing.reading.formats.markup import KNOWN_TABLE, code_block, link, located
from lacewing.reading.formats.readers.pdf.hyphens import Hyphens
from lacewing.reading.formats.readers.pdf.lines import DOT_LEADER, LIST_MARKER, TextLine
from lacewing.reading.formats.readers.pdf.tables.model import Table
from lacewing.reading.formats.readers.pdf.text_blocks import TextBlock
from lacewing.reading.formats.readers.pdf.words import Word

_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
# The width of a character in a fixed-width font, in ems, and the most of them in one gap.
_PITCH = 0.6
_WIDEST_GAP = 120
# In ems: how much further in than another a list item starts, when it is under that one.
_NESTING = 0.8


class HtmlWriter:
    def __init__(self, blocks: list[TextBlock]) -> None:
        self._blocks = blocks
        lines = (block.table.lines if block.table else block.lines for block in blocks)
        self._hyphens = Hyphens("\n".join([line.text for line in chain(*lines)]))

    def html(self) -> Iterator[str]:
        for is_list, run in groupby(self._blocks, lambda block: block.kind == "item"):
            if is_list:
                yield self._lists(list(run))
                continue
            for (page, last_page), blocks in groupby(run, lambda b: (b.page, b.last_page)):
                html = "".join(map(self._element, blocks))
                yield f"<div{located(page=page, last_page=last_page)}>{html}</div>"

    def _element(self, block: TextBlock) -> str:
        if block.table:
            return self._table(block.table)
        if block.kind == "code":
            return code_block(_code(block.lines))
        if block.kind == "label":
            return f"<p><b>{self._inline(block.lines)}</b></p>"
        tag = f"h{block.heading_level}" if block.kind == "heading" else "p"
        return f"<{tag}>{self._inline(block.lines)}</{tag}>"

    def _lists(self, items: list[TextBlock]) -> str:
        html: list[str] = []
        # The tag and the left edge of each list that is open.
        lists: list[tuple[str, float]] = []
        for above, item in zip([items[0], *items], items, strict=False):
            line = item.lines[0]
            marker = LIST_MARKER.fullmatch(line.words[0].text)
            number = marker and marker[1]
            tag, step = "ol" if number else "ul", _NESTING * line.size
            if lists and line.baseline < above.lines[0].baseline:
                # Another column or page has other margins.
                lists = [(name, left + line.left - lists[-1][1]) for name, left in lists]
            while lists and line.left < lists[-1][1] + step:
                if lists[-1][0] == tag and (len(lists) == 1 or line.left > lists[-1][1] - step):
                    break
                html.append(f"</li></{lists.pop()[0]}>")
            if not lists or line.left >= lists[-1][1] + step:
                lists.append((tag, line.left))
                html.append(f'<{tag} start="{number or 1}">')
            place = located(page=item.page, last_page=item.last_page)
            html.append(f"<li{place}>{self._inline(item.lines, skip=bool(marker))}")
        return "".join(html + [f"</li></{tag}>" for tag, _ in reversed(lists)])

    def _table(self, table: Table) -> str:
        slots = Counter(chain(*table.rows))
        html = []
        for number, row in enumerate(table.rows):
            tag = "th" if number < table.header_rows else "td"
            html.append("<tr>")
            for cell in row:
                if count := slots.pop(cell, 0):
                    across = row.count(cell) if count > 1 else 1
                    spans = f' colspan="{across}" rowspan="{count // across}"' if count > 1 else ""
                    html.append(f"<{tag}{spans}>{self._inline(cell.lines)}</{tag}>")
        return f"<table {KNOWN_TABLE}>{''.join(html)}</table>"

    def _inline(self, lines: list[TextLine], skip: int = 0) -> str:
        if len(lines) == 1 and len(lines[0].words) == 1 and not lines[0].words[0].url:
            return escape(lines[0].text)
        words = [word for line in lines for word in line.words]
        texts = [word.text + " " for word in words]
        end = -1
        for line, following in pairwise(lines):
            end += len(line.words)
            texts[end] = self._line_end(line.words[-1], following.words[0])
        html = []
        for url, run in groupby([word.url for word in words[skip:]]):
            text = "".join(texts[skip : (skip := skip + len(list(run)))])
            if "..." in text or ". . ." in text:
                text = DOT_LEADER.sub(" … ", text)
            html.append(link(url, text) if url else escape(text))
        return "".join(html).strip()

    def _line_end(self, last: Word, first: Word) -> str:
        """The last word of a line, with what belongs between it and the next."""
        text = last.text
        if text[-1] == "\u00ad":
            return text[:-1]
        if len(text) > 1 and text[-1] in "-\u2010":
            return text[:-1] if self._hyphens.is_break(text[:-1], first.text) else text
        in_one_url = last.url is not None and last.url == first.url and "/" in text
        return (
            text if in_one_url or _UNSPACED_SCRIPT.match(text[-1] + first.text[0]) else f"{text} "
        )


def _code(lines: list[TextLine]) -> str:
    first = lines[0].words[0]
    pitch = max((first.right - first.left) / len(first.text), first.style.size * _PITCH / 2)
    margin = min(line.left for line in lines)

    def spaces(width: float, least: int) -> str:
        return " " * min(max(round(width / pitch), least), _WIDEST_GAP)

    written = []
    for above, line in pairwise([lines[0], *lines]):
        if line.baseline - above.baseline > 1.9 * line.size:
            written.append("")
        rest = (spaces(b.left - a.right, 1) + b.text for a, b in pairwise(line.words))
        written.append(spaces(line.left - margin, 0) + line.words[0].text + "".join(rest))
    return "\n".join(written)

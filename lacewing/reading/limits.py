"""Refuses markup that the HTML parser would take quadratic time or memory over.

The standard has a parser search its open elements at most tags, and reopen each unclosed style in
every later paragraph, and compare each attribute with those before it. Lexbor cannot be stopped
part-way, so all three are estimated beforehand.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from lacewing.problems import Code, Problem
from lacewing.reading.nesting import MAX_MEAN_DEPTH, MAX_MEAN_UNCLOSED_STYLES, STYLES, check_nesting
from lacewing.reading.tags import count_tags_among

MAX_TAGS = 2_000_000
MAX_BLOCKS = 600_000
MAX_ATTRIBUTES = 5_000
# A smaller page may cost the parser as much as one with this many tags.
_LEAST_TAGS_ALLOWED_FOR = 100_000

# With no more tags and kinds of style than this, the worst page parses in about a second.
_HARMLESS_TAGS = 25_000
_HARMLESS_TAGS_IF_STYLED = 3_000
_HARMLESS_STYLES = 100
# A part of a body that has no more than this stays near the mean limits, however it is nested.
_HARMLESS_TAGS_IN_PART = 2 * MAX_MEAN_DEPTH
_HARMLESS_STYLES_IN_PART = 2 * MAX_MEAN_UNCLOSED_STYLES

# The look ahead only passes over <span> and most others sooner.
_STYLE_TAG = re.compile(rf"<(?=[bcefistu][^p])(?:{'|'.join(sorted(STYLES))})\s[^>]*+", re.I | re.A)
# Spelled out, since a set with `\s` in it is matched at half the speed.
_SPACE = r" \t-\r"
_ATTRIBUTE = (
    rf"(?>[{_SPACE}/]*+[^{_SPACE}/>][^{_SPACE}/>=]*+"
    rf"""(?>\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^{_SPACE}>]*+))?+)"""
)
# The first alternative only takes the usual form sooner.
_ALLOWED = rf"""(?> [a-z-]++="[^"]*+"|{_ATTRIBUTE}){{,{MAX_ATTRIBUTES}}}+(?!{_ATTRIBUTE})"""
_RAW_ELEMENTS = "|".join(
    rf"{name}(?![^\s/>]){_ALLOWED}(?>[^<]++|<(?!/{name}))*+"
    for name in ("script", "style", "textarea")
)
# Ends at the first tag that has too many. Only comments and raw elements' text are passed over.
_WITHIN_LIMIT = re.compile(
    rf"(?>[^<]++|<(?:{_RAW_ELEMENTS}|/?[a-z][^\s/>]*+{_ALLOWED}|!--.*?(?:-->|\Z)|(?!/?[a-z])))*+",
    re.I | re.S | re.A,
).match
# Reading every tag costs as much as the walk, so a page of usual size is first probed. A tag that
# slips between the probes has too few attributes to stall the parser.
_PROBE_STEP = 64_000
_LONGEST_PROBED = 2_000_000
_MANY_ATTRIBUTES = re.compile(rf"{_ATTRIBUTE}{{1500}}+", re.A).match


def check_tag_count(tags: int) -> None:
    if tags > MAX_TAGS:
        raise Problem(Code.TOO_COMPLEX, f"The page has {tags:,} tags; the limit is {MAX_TAGS:,}.")


def check_page_markup(html: str, encoded: bytes, tags: int) -> None:
    if tags > _HARMLESS_TAGS or (
        tags > _HARMLESS_TAGS_IF_STYLED
        and count_tags_among(encoded, _style_beginnings()) > _HARMLESS_STYLES
        and _count_styles(html) > _HARMLESS_STYLES
    ):
        check_nesting(html, max(tags, _LEAST_TAGS_ALLOWED_FOR))
    _check_attributes(html)


def check_part_markup(html: str) -> None:
    """A body may have thousands of parts, so none gets the allowance of a small page."""
    check_tag_count(tags := html.count("<"))
    if tags > _HARMLESS_TAGS_IN_PART or _count_styles(html) > _HARMLESS_STYLES_IN_PART:
        check_nesting(html, tags)
    _check_attributes(html)


def check_block_count(count: int) -> None:
    if count > MAX_BLOCKS:
        raise Problem(
            Code.TOO_COMPLEX,
            f"The page has {count:,} paragraphs and other blocks; the limit is {MAX_BLOCKS:,}.",
        )


def _check_attributes(html: str) -> None:
    end = len(html) if len(html) > _LONGEST_PROBED else _end_of_suspects(html)
    if end and (allowed := _WITHIN_LIMIT(html, 0, end)) and allowed.end() < end:
        raise Problem(
            Code.TOO_COMPLEX, f"A tag has too many attributes; the limit is {MAX_ATTRIBUTES:,}."
        )


def _end_of_suspects(html: str) -> int:
    """Some way past the last probe that finds what may be many attributes, or 0."""
    for probe in reversed(range(_PROBE_STEP, len(html), _PROBE_STEP)):
        for start in _readings(html, probe):
            if _MANY_ATTRIBUTES(html, start, probe + _PROBE_STEP // 2):
                return min(probe + 2 * _PROBE_STEP, len(html))
    return 0


def _readings(html: str, probe: int) -> Iterator[int]:
    """Where a tag's attributes go on: at the probe, or after a quoted value that it falls in."""
    yield probe
    for quote in "\"'":
        opening = html.rfind(quote, 0, probe)
        if opening > 0 and html[max(0, opening - 20) : opening].rstrip()[-1:] in ("=", ""):
            yield html.find(quote, probe) + 1 or probe


@cache
def _style_beginnings() -> NDArray[np.bool_]:
    """The first two bytes of each tag that may be a style with attributes, for a quick bound."""
    table = np.zeros(1 << 16, bool)
    for name in STYLES:
        seconds = name[1] + name[1].upper() if name[1:] else " \t\n\v\f\r"
        for first, second in product(name[0] + name[0].upper(), seconds):
            table[ord(first) | ord(second) << 8] = True
    return table


def _count_styles(html: str) -> int:
    return len(set(_STYLE_TAG.findall(html)))

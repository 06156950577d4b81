"""When a page was published and modified: what it declares, or else what its byline shows."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from lacewing.reading.metadata.bylines import BylineFinder, own_nodes
from lacewing.reading.metadata.dates import days_between, has_lone_date, iso_date
from lacewing.reading.metadata.declared import Declared, text_of, tidy


class _Names(NamedTuple):
    """What one of the two dates is called."""

    json_ld: str
    # The most reliable first.
    meta: tuple[str, ...]
    # Sites also make up names of their own.
    other_meta: re.Pattern[str]


_PUBLISHED = _Names(
    "datePublished",
    ("article:published_time", "datepublished", "citation_publication_date", "citation_date",
     "dc.date.issued", "dcterms.issued", "dcterms.created", "dc.date", "dcterms.date",
     "parsely-pub-date", "sailthru.date", "pubdate", "date"),
    re.compile(r"(?<!un)publi(?:sh(?:ed)?|cation)(?:.?(?:date|time|at$|on$)|$)|date.created"),
)  # fmt: skip
_MODIFIED = _Names(
    "dateModified",
    ("article:modified_time", "og:updated_time", "datemodified"),
    re.compile(r"modified|updated|lastmod"),
)

_MARKS = "[itemprop~=datePublished]"
_TRACE = re.compile(rb"Published")
_UPDATED = re.compile(r"updat|modif|edited|revi[se]", re.IGNORECASE)
_BEFORE_UPDATE = re.compile(f"(?={_UPDATED.pattern})", re.IGNORECASE)
_POSTED = re.compile(r"\b(?:published|posted)\b", re.IGNORECASE)
# A forum says when each writer came.
_OF_A_MEMBER = re.compile(r"join(?:ed| date)|registered|member since|founded", re.IGNORECASE)
_DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)(?![\d.])(?=.)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LABEL_LENGTH = 20


class Dates(NamedTuple):
    published: str | None
    modified: str | None


def read_dates(declared: Declared, bylines: BylineFinder, url: str | None) -> Dates:
    published = _declared_date(declared, _PUBLISHED)
    if not published and (in_path := _DATE_IN_PATH.search(url or "")):
        published = iso_date(in_path[1])
    modified = _declared_date(declared, _MODIFIED)
    if published and modified and modified[:10] > published[:10]:
        return Dates(published, modified)
    lines = list(_labelled(bylines.lines_by_heading))
    by_heading = _first_dates(lines)
    # Some sites declare the day that they were last built. Time zones explain only one day.
    if (
        published
        and by_heading.published
        and days_between(by_heading.published, published) > 1
        and by_heading.published == _first_dates(filter(_is_dateline, lines)).published
    ):
        published = by_heading.published
    if not (published and modified):
        marked = _first_dates(_marked_texts(declared, bylines))
        published = published or marked.published or by_heading.published
        modified = modified or marked.modified or by_heading.modified
    if published:
        return Dates(published, modified)
    at_edges = _first_dates(_labelled(bylines.edges))
    return Dates(at_edges.published, modified or at_edges.modified)


def _declared_date(declared: Declared, names: _Names) -> str | None:
    meta = declared.meta
    in_items = (text_of(item.get(names.json_ld)) for item in declared.own_items)
    for text in chain(in_items, map(meta.get, names.meta)):
        if text and (found := iso_date(text)):
            return found
    others = [iso_date(meta[name]) for name in filter(names.other_meta.search, meta)]
    return min(filter(None, others), default=None)


def _first_dates(labelled_texts: Iterable[tuple[str, str]]) -> Dates:
    published = modified = None
    for label, text in labelled_texts:
        if _UPDATED.search(label) and "publish" not in label.lower():
            modified = modified or iso_date(text)
        else:
            published = published or iso_date(text)
    return Dates(published, modified)


def _is_dateline(labelled_text: tuple[str, str]) -> bool:
    """Whether a line dates the piece, and does not just mention a day as a subtitle may."""
    label, text = labelled_text
    return bool(_POSTED.search(label)) or (has_lone_date(text) and ":" not in label)


def _marked_texts(declared: Declared, bylines: BylineFinder) -> Iterator[tuple[str, str]]:
    """Texts that may hold the page's date, each after the words that say which date it is."""
    for node in own_nodes(bylines.marked(_MARKS, _TRACE) + declared.elements["time"]):
        attributes, text = node.attributes, tidy(node.text()[:200])
        before = node.prev.text()[-30:] if node.prev else ""
        label = f"{attributes.get('class')} {attributes.get('itemprop')} {before} {text}"
        yield label, attributes.get("datetime") or attributes.get("content") or text


def _labelled(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    for before, line in pairwise(["", *lines]):
        if not _YEAR.search(line) or line.endswith("."):
            continue
        label = line if _YEAR.search(before) else f"{before[-_LABEL_LENGTH:]} {line}"
        first, *rest = _BEFORE_UPDATE.split(line, 1)
        if rest and _YEAR.search(first) and _YEAR.search(update := rest[0]):
            yield from ((first, first), (update, update))
        elif not _OF_A_MEMBER.search(label):
            yield label, line

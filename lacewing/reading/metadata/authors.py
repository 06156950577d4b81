"""Who wrote a page: whom it declares, or else whom its byline shows."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from lacewing.reading.metadata.bylines import BylineFinder, own_nodes
from lacewing.reading.metadata.declared import Declared, tidy

_AUTHOR_META = (
    "author", "article:author", "dc.creator", "dcterms.creator",
    "parsely-author", "sailthru.author", "byl",
)  # fmt: skip
_MARKS = "[rel~=author], [itemprop~=author], [class*=uthor], [class*=yline]"
_MARKED = re.compile(r"author(?!i[sz]|it)|byline", re.IGNORECASE)
_TRACES = (re.compile(rb"uthor(?!i[stz])[^<>]{0,300}+>"), re.compile(rb"yline(?<=[bB]yline)"))

_CREDIT = re.compile(
    r"(?:^|(?<=[|·•] )|(?<=\d{4} ))(?:(?:(?:written|posted|published|words|story|article) )?by"
    r"|(?:von|par|por|door)(?= (?-i:[A-Z])\w+ (?-i:[A-Z]))|authors?(?=:|$))(?::? +|:?$)",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(r" [-|–—·•/] .*| (?:on|in|updated|published|last)\b.*", re.IGNORECASE)
_NOT_NAME = re.compile(
    r"[@:/?!]|\b\d|\b(?:about|authors?|our|post(?:s|ed)?|more|view|share|follow|by|read|bio|profile"
    r"|updated|published|written|via|sign|home|is|and$)\b",
    re.IGNORECASE,
)
_NO_AUTHOR = re.compile(r"https?:|@|(?:\d*|undefined|null|none|unknown)$", re.IGNORECASE)


def read_author(declared: Declared, bylines: BylineFinder, site_name: str | None) -> str | None:
    """Many sites declare themselves the author of all, so a byline beats that."""
    author = next(filter(None, map(_joined, _declared_authors(declared))), None)
    if author and author != site_name:
        return author
    return next(_shown_authors(bylines), author)


def _declared_authors(declared: Declared) -> Iterator[list[str]]:
    """The names in each place that may declare them, the most reliable first."""
    yield from (declared.names_in(item.get("author")) for item in declared.own_items)
    if "citation_author" in declared.meta:
        tags = [node.attrs for node in declared.elements["meta"]]
        cited = [tag for tag in tags if tag.get("name") == "citation_author"]
        yield [tidy(tag.get("content") or "") for tag in cited]
    yield from ([declared.meta[key]] for key in _AUTHOR_META if key in declared.meta)


def _shown_authors(bylines: BylineFinder) -> Iterator[str]:
    for line, following in pairwise([*bylines.lines_by_heading, ""]):
        if credit := _CREDIT.search(line):
            name = _shown_name(line[credit.end() :] or following)
            # "By default, …" credits no one.
            if name and name[0].isupper() and not name.endswith("."):
                yield name
    for node in own_nodes(bylines.marked(_MARKS, *_TRACES)):
        if _MARKED.search(" ".join(filter(None, node.attributes.values()))):
            pieces = node.text(separator="\n", strip=True)[:300].split("\n")
            yield from filter(None, map(_shown_name, islice(filter(None, pieces), 3)))


def _joined(values: list[str]) -> str:
    names = (_CREDIT.sub("", value[:300], 1).strip(" ,") for value in values)
    kept = dict.fromkeys(name for name in names if not _NO_AUTHOR.match(name))
    return ("; " if any("," in name for name in kept) else ", ").join(kept)


def _shown_name(text: str) -> str | None:
    name = _AFTER_NAME.sub("", _CREDIT.sub("", tidy(text), 1)).strip(" ,|")
    is_name = 2 < len(name) < 60 and name.count(" ") < 6 and not _NOT_NAME.search(name)
    return name if is_name else None

"""The parts of one page that a question or a URL's fragment asks for."""

from dataclasses import replace
from itertools import takewhile
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from lacewing.options.passages import PassageQuery
from lacewing.page import Chunk, Page
from lacewing.passages import Passages
from lacewing.reading.render.outline import letters
from lacewing.reading.render.unlinked import without_links
from lacewing.results import ResultLine
from lacewing.retrieval.index import open_index
from lacewing.retrieval.models import RetrievalSettings
from lacewing.retrieval.search import embed, search

_LETTERS_COMPARED = 60


def answering(page: Page, question: str) -> Passages:
    models = RetrievalSettings.from_environment()
    with open_index(None) as index:
        index.add([(ResultLine(page.to_dict(), ok=True), None)])
        embed(index, models)
        return search(index, PassageQuery(query=question), models)


def narrowed(page: Page, fragment: str) -> Page:
    """With only the section that the fragment leads to, and those below it."""
    if chunks := _at_fragment(page, fragment):
        return replace(page, url=chunks[0].url, markdown="\n\n".join(one.text for one in chunks))
    warning = f"No section is at #{fragment[:100]}, so this is the whole page."
    return replace(page, warnings=[*page.warnings, warning])


def _at_fragment(page: Page, fragment: str) -> list[Chunk]:
    chunks, name = page.chunks or [], unquote(fragment)
    named = [chunk for chunk in chunks if unquote(chunk.url.partition("#")[2]) == name]
    if named and name.startswith("page="):
        return named
    # On a rendered page, a fragment that is no anchor stays in the URL of every chunk.
    named = named if len(named) < len(chunks) else []
    start = _letters_at(page.raw_html or "", name)
    first = named[0] if named else _holding(chunks, start)
    if not first:
        return []
    # A title with no text of its own is in the first chunk below it, and begins the letters.
    ends = (
        at
        for at, title in enumerate(first.headings, 1)
        if start.startswith(letters(title)[:_LETTERS_COMPARED])
    )
    path = first.headings[: max(ends, default=None)]
    rest = chunks[chunks.index(first) :]
    return list(takewhile(lambda chunk: chunk.headings[: len(path)] == path, rest))


def _letters_at(html: str, name: str) -> str:
    """How the text begins at the element of that name. A section often has several names."""
    found = None
    root = LexborHTMLParser(html).body
    for node in root.traverse(include_text=True) if root else ():
        if found is None and node.is_element_node:
            found = "" if name in (node.id, node.attributes.get("name")) else None
        elif found is not None and node.is_text_node:
            found += letters(node.text_content or "")
            if len(found) >= _LETTERS_COMPARED:
                break
    return (found or "")[:_LETTERS_COMPARED]


def _holding(chunks: list[Chunk], start: str) -> Chunk | None:
    texts = [(letters(without_links(chunk.text)[0]), chunk) for chunk in chunks] if start else []
    # The Markdown may add letters, such as the language of code, or the section may be short.
    for wanted in (start, start[: _LETTERS_COMPARED // 2], start[: _LETTERS_COMPARED // 4]):
        holding = [(text.find(wanted), chunk) for text, chunk in texts if wanted in text]
        if holding:
            return min(holding, key=lambda pair: pair[0])[1]
    return None

"""Where a query's words stand in a passage, in any of the forms that the index takes for them."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby

from lacewing.retrieval.terms import (
    TOKENIZER,
    indexed,
    is_in_word,
    is_unspaced,
    parts_of_names,
    query_terms,
)

Span = tuple[int, int]


def highlights(query: str, texts: Sequence[str]) -> list[list[Span]]:
    """For each text, the start and end of each match, in order."""
    pieces = [[(span, text[slice(*span)]) for span in _pieces(text)] for text in texts]
    matching = _matching(query, {piece for found in pieces for _, piece in found})
    return [_joined([span for span, piece in found if piece in matching]) for found in pieces]


def _pieces(text: str) -> Iterator[Span]:
    """Its words. In a script without spaces, each character and each pair of them."""
    kinds = {one: (is_in_word(one), is_unspaced(one)) for one in set(text)}
    start = 0
    for (in_word, unspaced), run in groupby(text, kinds.__getitem__):
        end = start + len(list(run))
        if unspaced:
            for at in range(start, end):
                yield from ((at, at + 1), (at, min(at + 2, end)))
        elif in_word:
            yield start, end
        start = end


def _matching(query: str, pieces: set[str]) -> set[str]:
    terms, _ = query_terms(query)
    unspaced = set(filter(is_unspaced, pieces))
    found = unspaced & {term.strip('"*') for term in terms}
    if not terms:
        return found
    rows = ((word, f"{indexed(word)} {parts_of_names(word)}") for word in pieces - unspaced)
    # Only SQLite knows how its tokenizer stems a word.
    with closing(sqlite3.connect(":memory:")) as database:
        columns = f'word UNINDEXED, forms, tokenize = "{TOKENIZER}"'
        database.execute(f"CREATE VIRTUAL TABLE words USING fts5({columns})")
        database.executemany("INSERT INTO words VALUES (?, ?)", rows)
        matches = database.execute("SELECT word FROM words(?)", [" OR ".join(terms)])
        return found | {word for (word,) in matches}


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in spans:
        if joined and start <= joined[-1][1]:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined

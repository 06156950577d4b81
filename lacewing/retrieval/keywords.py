"""Ranking by words: BM25 over a chunk and its headings, and then what is known of its page."""

from collections import defaultdict
from itertools import accumulate
from math import log

from lacewing.retrieval.index import Index
from lacewing.retrieval.terms import query_terms

# Passages' ids and their scores, best first.
Ranking = dict[int, float]

CANDIDATES = 200
# Scoring takes a microsecond or two for each match, so this bounds a query's time at any size.
_MOST_MATCHES = 20_000
_MOST_COMMON_WORDS = 2
# Of a chunk's own heading, the headings above it, and its text.
_COLUMN_WEIGHTS = (2.0, 2.0, 1.0)
# What each adds to a score, beside 1 for the best match of the words.
_PHRASES = 0.15
_LINKS = 0.15
_COVERAGE = 0.7


def by_keywords(index: Index, query: str) -> Ranking:
    words, pairs = query_terms(query)
    counts = _counts(index, "terms", words)
    if not (scores := _bm25(index, "terms", counts)):
        return {}
    # Finding two common words side by side would mean reading every place that has them.
    rare = set(_rarest(counts))
    phrases = [" + ".join(pair) for pair in pairs if rare.intersection(pair)]
    in_order = _bm25(index, "terms", _counts(index, "terms", phrases))
    ids = ",".join(map(str, scores | in_order))
    coverage, linked = _coverage(index, counts, ids), _by_link_words(index, words)
    best, least = max(scores.values()), min(scores.values())
    ranking: Ranking = {}
    rows = index.database.execute(f"SELECT id, url, weight FROM passages WHERE id IN ({ids})")
    for number, url, weight in rows:
        # One that only the phrases found is taken to be as good as the last that the words did.
        score = (scores.get(number, least) + _PHRASES * in_order.get(number, 0)) / best
        score += _COVERAGE * coverage[number]
        ranking[number] = score * weight * (1 + _LINKS * linked.get(url.partition("#")[0], 0))
    return best_first(ranking)


def _coverage(index: Index, counts: dict[str, int], ids: str) -> Ranking:
    """The share of the query that each passage has, where a rare word counts for more."""
    rarity = {word: log(1 + index.size / counts[word]) for word in _rarest(counts)}
    shares: Ranking = defaultdict(float)
    # The plus makes SQLite read the word's matches once, not look each id up.
    having = f"SELECT rowid FROM terms WHERE terms MATCH ? AND +rowid IN ({ids})"
    for word, weight in rarity.items():
        share = weight / sum(rarity.values())
        for (number,) in index.database.execute(having, [word]):
            shares[number] += share
    return shares


def best_first(scores: Ranking) -> Ranking:
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], pair[0])))


def _by_link_words(index: Index, words: list[str]) -> dict[str, float]:
    """For each page, how well the best link to it matches, from 0 to 1."""
    scores = _bm25(index, "link_terms", _counts(index, "link_terms", words))
    best, ids = max(scores.values(), default=1), ",".join(map(str, scores))
    pages: dict[str, float] = {}
    for number, url in index.database.execute(f"SELECT id, url FROM links WHERE id IN ({ids})"):
        pages[url] = max(pages.get(url, 0), scores[number] / best)
    return pages


def _counts(index: Index, table: str, terms: list[str]) -> dict[str, int]:
    """How many rows have each term that any has, counted no further than matters."""
    matches = f"SELECT 1 FROM {table} WHERE {table} MATCH ? LIMIT {_MOST_MATCHES + 1}"
    counting = f"SELECT count(*) FROM ({matches})"
    return {term: count for term in terms if (count := index.value(counting, term))}


def _rarest(counts: dict[str, int]) -> list[str]:
    """In a large index the commonest terms, which tell the least, are left out."""
    terms = sorted(counts, key=counts.__getitem__)
    totals = accumulate(counts[term] for term in terms)
    return [term for term, total in zip(terms, totals, strict=True) if total <= _MOST_MATCHES]


def _bm25(index: Index, table: str, counts: dict[str, int]) -> Ranking:
    if not counts:
        return {}
    weights = "".join(f", {weight}" for weight in _COLUMN_WEIGHTS if table == "terms")
    matches = f"SELECT rowid, -bm25({table}{weights}) FROM {table} WHERE {table} MATCH ?"
    scoring = f"SELECT * FROM ({matches} LIMIT {_MOST_MATCHES}) ORDER BY 2 DESC LIMIT {CANDIDATES}"
    rarest, common = _rarest(counts), list(counts)[:_MOST_COMMON_WORDS]
    # If every term is common, the earliest passages that have them all are ranked.
    for match in [" OR ".join(rarest)] if rarest else [" AND ".join(common), common[0]]:
        if found := dict(index.database.execute(scoring, [match])):
            return found
    return {}

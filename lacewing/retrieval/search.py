"""A query's best passages: by words, by meaning and by a reranker, as far as each is there."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import orjson

from lacewing.options.passages import PassageQuery
from lacewing.passages import Passage, Passages
from lacewing.problems import Problem
from lacewing.retrieval import vectors
from lacewing.retrieval.highlights import highlights
from lacewing.retrieval.index import Index
from lacewing.retrieval.keywords import CANDIDATES, Ranking, best_first, by_keywords
from lacewing.retrieval.models import RetrievalSettings

_RERANKED = 30
_LONGEST_QUERY = 1000
# The share of a fused score that comes from the model.
_MEANING = 0.65
_RERANKER = 0.6


def is_embedded(index: Index, models: RetrievalSettings) -> bool:
    return not models.embedding_url or vectors.embedded(index, models) == index.size


def embed(index: Index, models: RetrievalSettings, earlier: Iterable[Path] = ()) -> bool:
    """Bring the vectors up to date, and say if they are. If not, searches will say why."""
    if is_embedded(index, models):
        return True
    cause = None
    try:
        vectors.embed_missing(index, models, earlier)
    except Problem as problem:
        cause = f"{problem.detail} {problem.hint}"
    with index.database:
        index.set_fact("embedding_failure", cause)
    return cause is None


def search(index: Index, wanted: PassageQuery, models: RetrievalSettings) -> Passages:
    """A model that fails costs a warning, and the words still rank."""
    ranking = by_keywords(index, wanted.query)
    query = wanted.query[:_LONGEST_QUERY].encode(errors="replace").decode().strip()
    warnings = []
    if models.embedding_url and query:
        try:
            if (done := vectors.embedded(index, models)) < index.size:
                cause = index.fact("embedding_failure") or "Ask again later."
                warnings.append(
                    f"keywords-only: {done} of {index.size} passages are embedded. {cause}"
                )
            else:
                near = vectors.by_meaning(index, models, query, ranking, CANDIDATES)
                ranking = _fused(ranking, _weighted(index, _scaled(near)), _MEANING)
        except Problem as problem:
            warnings.append(f"keywords-only: {problem.detail} {problem.hint}")
    if models.rerank_url and ranking:
        try:
            ranking = _reranked(index, models, query, ranking, max(_RERANKED, wanted.limit))
        except Problem as problem:
            warnings.append(f"not-reranked: {problem.detail} {problem.hint}")
    best = islice(ranking.items(), wanted.limit)
    found = [_passage(index, number, score) for number, score in best]
    spans = highlights(wanted.query, [passage.text for passage in found])
    for passage, its_spans in zip(found, spans, strict=True):
        passage.highlights.extend(map(list, its_spans))
    return Passages(found, warnings)


def _reranked(
    index: Index, models: RetrievalSettings, query: str, ranking: Ranking, count: int
) -> Ranking:
    best = dict(islice(ranking.items(), count))
    reading = "SELECT headings, text FROM passages WHERE id = ?"
    texts = [vectors.model_text(*index.database.execute(reading, [at]).fetchone()) for at in best]
    return _fused(
        best, _scaled(dict(zip(best, models.rerank(query, texts), strict=True))), _RERANKER
    )


def _fused(first: Ranking, second: Ranking, share: float) -> Ranking:
    first = _scaled(first)
    return best_first(
        {at: (1 - share) * first.get(at, 0) + share * second.get(at, 0) for at in first | second}
    )


def _scaled(scores: Ranking) -> Ranking:
    """From 0 for the worst to 1 for the best."""
    least, most = min(scores.values(), default=0), max(scores.values(), default=0)
    return {at: (one - least) / (most - least) if most > least else 1 for at, one in scores.items()}


def _weighted(index: Index, scores: Ranking) -> Ranking:
    query = f"SELECT id, weight FROM passages WHERE id IN ({','.join(map(str, scores))})"
    return {number: scores[number] * weight for number, weight in index.database.execute(query)}


def _passage(index: Index, number: int, score: float) -> Passage:
    query = "SELECT url, title, headings, text FROM passages WHERE id = ?"
    url, title, headings, text = index.database.execute(query, [number]).fetchone()
    return Passage(url, title, orjson.loads(headings), text, round(score, 4))

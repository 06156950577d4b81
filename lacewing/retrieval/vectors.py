"""Ranking by meaning: each passage's embedding, kept as one byte for each dimension."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from hashlib import blake2b
from pathlib import Path

import numpy as np
import orjson

from lacewing.retrieval.index import Index, open_index
from lacewing.retrieval.keywords import Ranking
from lacewing.retrieval.models import RetrievalSettings, failure

_TEXTS_AT_ONCE = 32
_ROWS_AT_ONCE = 2048
# In a larger index, only the passages that the words found are compared with the query.
_MOST_SCANNED = 50_000


def model_text(headings: bytes, text: str) -> str:
    return " > ".join(orjson.loads(headings)) + "\n" + text


def embedded(index: Index, models: RetrievalSettings) -> int:
    """How many passages have a vector from the model that is set now."""
    if index.fact("model") != _model(models):
        return 0
    return int(index.value("SELECT max(id) FROM vectors") or 0)


def embed_missing(index: Index, models: RetrievalSettings, earlier: Iterable[Path] = ()) -> None:
    """A text that one of the `earlier` indexes has a vector for is not sent again."""
    database, model = index.database, _model(models)
    if index.fact("model") != model:
        with database:
            database.execute("DELETE FROM vectors")
            index.set_fact("model", model)
    with ExitStack() as stack:
        others = [stack.enter_context(open_index(path)) for path in earlier if path.exists()]
        query = "SELECT id, headings, text FROM passages WHERE id > ? ORDER BY id LIMIT ?"
        while rows := database.execute(query, (embedded(index, models), _ROWS_AT_ONCE)).fetchall():
            ready: list[tuple[int, bytes]] = []
            vectors: dict[bytes, bytes] = {}
            wanted: dict[bytes, str] = {}
            for number, headings, text in rows:
                given = model_text(headings, text)
                key = blake2b(f"{model}\0{given}".encode(), digest_size=16).digest()
                ready.append((number, key))
                if known := _known(others, key):
                    vectors[key] = known
                else:
                    wanted[key] = given
                if len(wanted) == _TEXTS_AT_ONCE or number == rows[-1][0]:
                    if wanted:
                        made = _packed(models.embed(list(wanted.values())))
                        vectors |= zip(wanted, made, strict=True)
                    with database:
                        new = [(at, key, vectors[key]) for at, key in ready]
                        database.executemany("INSERT INTO vectors VALUES (?, ?, ?)", new)
                    ready, vectors, wanted = [], {}, {}


def by_meaning(
    index: Index, models: RetrievalSettings, query: str, candidates: Collection[int], limit: int
) -> Ranking:
    """The cosines of the `limit` nearest passages and of the candidates."""
    (packed,) = _packed(models.embed([query], is_query=True))
    asked = np.frombuffer(packed, np.int8).astype(np.float32)
    among = f"WHERE id IN ({','.join(map(str, candidates))})" if index.size > _MOST_SCANNED else ""
    cursor = index.database.execute(f"SELECT id, vector FROM vectors {among}")
    ids: list[int] = []
    cosines = [np.zeros(0, np.float32)]
    while rows := cursor.fetchmany(_ROWS_AT_ONCE):
        numbers, vectors = zip(*rows, strict=True)
        if len(joined := b"".join(vectors)) != len(rows) * len(asked):
            raise failure("embedding", "gives vectors of another length than it did")
        matrix = np.frombuffer(joined, np.int8).reshape(len(rows), -1).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix) * asked.dot(asked))
        cosines.append(matrix @ asked / np.maximum(lengths, 1))
        ids += numbers
    scores = np.concatenate(cosines)
    nearest = np.argsort(-scores)[:limit]
    chosen = np.union1d(nearest, np.flatnonzero(np.isin(ids, list(candidates))))
    return {ids[at]: float(scores[at]) for at in chosen}


def _model(models: RetrievalSettings) -> str:
    named = models.embedding_model or models.embedding_url or ""
    return blake2b(named.encode(), digest_size=8).hexdigest()


def _known(indexes: Sequence[Index], key: bytes) -> bytes | None:
    found = (index.value("SELECT vector FROM vectors WHERE key = ?", key) for index in indexes)
    return next(filter(None, found), None)


def _packed(vectors: list[list[float]]) -> list[bytes]:
    try:
        matrix = np.array(vectors, np.float32)
        largest = np.abs(matrix).max(axis=1, keepdims=True)
    except (TypeError, ValueError):
        raise failure("embedding", "gave vectors that are not numbers of one length") from None
    scaled = np.nan_to_num(matrix * 127 / np.maximum(largest, 1e-12))
    return [row.tobytes() for row in np.rint(scaled).astype(np.int8)]

"""The operator's embedding and reranking endpoints. Neither is called unless its address is set."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import orjson

from lacewing.options.declare import option
from lacewing.problems import Code, Problem
from lacewing.settings import PREFIX, Settings
from lacewing.urls import clean_url

if TYPE_CHECKING:
    import httpx

_QUERY_SECONDS = 20
_BATCH_SECONDS = 120


@dataclass(frozen=True, kw_only=True)
class RetrievalSettings(Settings):
    embedding_url: str | None = option(
        None, "An OpenAI-compatible base URL, for hybrid search.", secret=True, clean=clean_url
    )
    embedding_model: str | None = option(None, "The embedding model's name.")
    embedding_api_key: str | None = option(None, "That endpoint's API key.", secret=True)
    rerank_url: str | None = option(
        None, "The base URL of a /rerank endpoint.", secret=True, clean=clean_url
    )
    rerank_model: str | None = option(None, "The reranking model's name.")
    rerank_api_key: str | None = option(None, "That endpoint's API key.", secret=True)

    def embed(self, texts: list[str], *, is_query: bool = False) -> list[list[float]]:
        seconds = _QUERY_SECONDS if is_query else _BATCH_SECONDS
        rows = self._ask("embedding", "embeddings", {"input": texts}, seconds)
        return _in_order("embedding", rows, "data", "embedding", list, len(texts))

    def rerank(self, query: str, texts: list[str]) -> list[float]:
        rows = self._ask("rerank", "rerank", {"query": query, "documents": texts}, _QUERY_SECONDS)
        return _in_order("rerank", rows, "results", "relevance_score", float | int, len(texts))

    def _ask(self, kind: str, path: str, body: dict[str, Any], seconds: float) -> Any:
        import httpx

        base, model, key = (getattr(self, f"{kind}_{name}") for name in ("url", "model", "api_key"))
        url = httpx.URL(base)
        url = url.copy_with(path=f"{url.path.rstrip('/').removesuffix('/' + path)}/{path}")
        try:
            response = _client().post(
                url,
                json=body | ({"model": model} if model else {}),
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=seconds,
            )
        except httpx.HTTPError as error:
            raise failure(kind, f"did not answer ({type(error).__name__})") from None
        if not response.is_success:
            raise failure(kind, f"answered {response.status_code}")
        try:
            return orjson.loads(response.content)
        except orjson.JSONDecodeError:
            raise failure(kind, "did not answer in JSON") from None


def failure(kind: str, what: str) -> Problem:
    """It is shown to callers, so it has neither the address nor the endpoint's own words."""
    hint = f"Check {PREFIX}{kind.upper()}_URL, and the model and key that go with it."
    return Problem(Code.UNAVAILABLE, f"The {kind} endpoint {what}.", hint=hint)


@cache
def _client() -> "httpx.Client":
    import httpx

    return httpx.Client(trust_env=False)


def _in_order(kind: str, answer: Any, rows: str, name: str, form: Any, count: int) -> list[Any]:
    try:
        by_index = {row.get("index", at): row[name] for at, row in enumerate(answer[rows])}
        values = [by_index[at] for at in range(count)]
    except (AttributeError, KeyError, TypeError):
        values = [None]
    if not all(isinstance(value, form) for value in values):
        raise failure(kind, f"did not give each text its `{name}`")
    return values

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lacewing.options.passages import PassageQuery
from lacewing.results import ResultLine
from lacewing.retrieval import keywords
from lacewing.retrieval.index import open_index
from lacewing.retrieval.models import RetrievalSettings
from lacewing.retrieval.search import embed, search
from tests.harness.site import Reply

PAGES = {
    "max": "Set `max_wal_size` to bound the log.",
    "words": "The size of the WAL has a max, and the max WAL file has a size.",
    "zh": "数据库的备份应该每天进行，猫不需要。",
    "ja": "ログの最大サイズを設定します。",
    "hi": "यह किताब बहुत अच्छी है",
    "view": "Use a `ListView` for the rows.",
    "hound": "A hound needs a walk.",
    "copy": "A hound needs a walk.",
    "stop": "Stop the log with a signal.",
}
NO_MODEL = RetrievalSettings()


@pytest.fixture(scope="module")
def index():
    with open_index(None) as made:
        made.add((ResultLine(ok=True, url=url, markdown=text), None) for url, text in PAGES.items())
        yield made


def urls(index, query, models=NO_MODEL):
    return [one.url for one in search(index, PassageQuery(query=query), models).results]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("max_wal_size", "max"),
        ("如何备份数据库", "zh"),
        ("猫", "zh"),
        ("最大サイズ", "ja"),
        ("किताब", "hi"),
        ("list views", "view"),
        ("LISTVIEW", "view"),
    ],
)
def test_the_best_comes_first(index, query, best):
    assert urls(index, query)[0] == best


def test_copies_appear_once(index):
    assert urls(index, "walking hounds") == ["hound"]


def test_words_that_are_all_common_still_find(index, monkeypatch):
    monkeypatch.setattr(keywords, "_MOST_MATCHES", 1)
    assert urls(index, "wal size")[0] in ("max", "words")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text() | st.text(alphabet='"*^:(){}-+ \0\u0301ORNEAlog猫'))
@example("NEAR(a b) OR text:* \ud800")
@example("log " * 50_000)
def test_any_text_is_a_query(index, query):
    assert set(urls(index, query)) <= PAGES.keys()


def test_models_join_in_and_their_failures_only_warn(index, endpoint):
    url = endpoint.url("/v1")
    models = RetrievalSettings(embedding_url=url, embedding_api_key="secret")
    assert embed(index, models)
    assert (urls(index, "dog"), urls(index, "dog", models)[0]) == ([], "hound")
    assert endpoint.hits[0].headers["Authorization"] == "Bearer secret"
    assert urls(index, "bound the log", RetrievalSettings(rerank_url=url))[0] == "stop"

    endpoint["/v1/embeddings"], endpoint["/v1/rerank"] = Reply(status=500), Reply("[]")
    both = RetrievalSettings(embedding_url=url, rerank_url=url)
    found = search(index, PassageQuery(query="bound the log"), both)
    assert found.results[0].url == "max"
    assert [one.partition(":")[0] for one in found.warnings] == ["keywords-only", "not-reranked"]

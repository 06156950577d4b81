import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacewing.retrieval.highlights import highlights


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("how do I cache a view", "The views are cached, a lot.", ["views", "cached"]),
        ("list view", "Use `ListView` here", ["ListView"]),
        ("max_wal_size", "Set max_wal_size.", ["max", "wal", "size"]),
        ("CAFE", "🦋 Un café", ["café"]),
        ("東京都", "私は東京都のAPIと京", ["東京都"]),
        ("किताब", "यह किताब है", ["किताब"]),
        ('" OR *', "Nothing", []),
    ],
)
def test_each_form_of_a_word_is_found(query, text, expected):
    assert [text[start:end] for start, end in highlights(query, [text])[0]] == expected


@given(st.text(), st.text())
def test_spans_are_in_order_and_within_the_text(query, text):
    edges = [edge for span in highlights(query + text[:9], [text])[0] for edge in span]
    assert edges == sorted(set(edges)) and all(0 <= edge <= len(text) for edge in edges)

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cli.mcp import parts
from lacewing import Problem


@given(st.text("ab #\n東"), st.integers(2, 30))
def test_parts_fit_and_lose_nothing(text, size):
    cut = list(parts.split(text, size))
    assert "".join(cut) == text
    assert max(map(len, cut)) <= size
    assert all(len(part) >= size // 2 for part in cut[:-1])


def test_a_part_ends_before_a_heading_if_it_can():
    assert list(parts.split("A first block.\n\n# Two\n\nb c d e f", 26))[1].startswith("# Two")


def test_the_answer_that_was_read_longest_ago_goes_first(monkeypatch):
    monkeypatch.setattr(parts, "_KEPT_CHARACTERS", 5000)
    kept = parts.LongAnswers(1000)
    first, second = (re.search('id "(.*)"', kept.first_of(mark * 2000))[1] for mark in "ab")
    kept.part(first, 2)
    kept.first_of("c" * 2000)
    assert kept.part(first, 3).endswith("[Part 3 of 3. This is the end.]")
    with pytest.raises(Problem, match="NOT_FOUND"):
        kept.part(second, 2)
    with pytest.raises(Problem, match="has 3 parts"):
        kept.part(first, 4)

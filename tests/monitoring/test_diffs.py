"""How a change is written down, as a diff or as fields."""

import difflib

from hypothesis import given
from hypothesis import strategies as st

from lacewing.changes import diffs
from lacewing.changes.diffs import MAX_DIFF_CHARACTERS, changed_fields, unified_diff


def test_fields_are_reported_by_path():
    old, new = {"a": {"b": 1, "c": 2}, "d": [1], "e": 0}, {"a": {"b": 3, "c": 2}, "d": [1, 2]}
    assert changed_fields(old, new) == {
        "a.b": {"old": 1, "new": 3},
        "d": {"old": [1], "new": [1, 2]},
        "e": {"old": 0, "new": None},
    }


def test_the_diff_is_in_the_usual_form():
    old, new = list("abcdefghijkl"), list("aXcdefghijklm")
    expected = difflib.unified_diff(old, new, "old", "new", n=2, lineterm="")
    assert unified_diff("\n".join(old), "\n".join(new)).splitlines() == list(expected)


def test_a_line_that_stays_is_neither_removed_nor_added():
    assert diffs.changed_lines(unified_diff("a\nb\nc\nd", "a\nb\nd\ne")) == (["c"], ["e"])


LINES = st.lists(st.sampled_from(["a", "b", "-c", "+d", "@@"]), max_size=30)


@given(LINES, LINES)
def test_applying_the_diff_gives_the_new_text(old, new):
    patched, position = [], 0
    for line in unified_diff("\n".join(old), "\n".join(new)).splitlines()[2:]:
        if line.startswith("@@"):
            start, length = map(int, line.split()[1][1:].split(","))
            start -= length > 0
            patched, position = patched + old[position:start], start
            continue
        if line[0] != "+":
            assert old[position] == line[1:]
            position += 1
        if line[0] != "-":
            patched.append(line[1:])
    assert patched + old[position:] == new


def test_a_huge_diff_is_cut_short():
    old = "\n".join(f"row {number}" for number in range(30_000))
    diff = unified_diff(old, old.replace("1\n", "one\n").replace("5\n", "five\n"))
    assert len(diff) < MAX_DIFF_CHARACTERS + 100
    assert diff.endswith("cut short here.\n")

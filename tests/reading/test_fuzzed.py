"""The kinds of input on which fuzzing once broke the reader."""

import pytest

from lacewing import Problem, read


@pytest.mark.parametrize("ending", [b"<meta", b"<META", b"<meta ", b"<meta charset="])
def test_a_body_that_is_cut_off_inside_a_meta_tag(ending):
    assert read(b"<html>A sentence to read." + ending).text == "A sentence to read."
    with pytest.raises(Problem, match="no text"):
        read(b"<html><head>" + ending)


@pytest.mark.parametrize("character", ["\x01", "\x0b", "\x0c", "\x1f", "\uffff"])
def test_a_control_character_in_json_ld_is_a_space(character):
    script = f'<script type="application/ld+json">{{"name": "Green{character}tea"}}</script>'
    page = read(f"{script}<p>A sentence to read.", formats=["structured_data"])
    assert page.structured_data["json-ld"] == [{"name": "Green tea"}]

"""Finds the gaps that only a style sheet makes, as in <span>Price</span><span>Free</span>."""

from typing import Final

from selectolax.lexbor import LexborNode

_PARTS_OF_A_WORD: Final = frozenset({"sup", "sub", "mark", "ruby", "rt", "abbr"})
# The scripts from here on, Chinese and Japanese among them, put no spaces between words.
_UNSPACED: Final = "\u2e80"


def is_set_apart(element: LexborNode, before: str, in_prose: bool) -> bool:
    """Whether an inline element starts a new word, though no space follows the text `before`."""
    neighbour = element.prev
    if not neighbour or not neighbour.is_element_node:
        return False
    tags = (neighbour.tag, element.tag)
    earlier, later = neighbour.attributes, element.attributes
    if tags == ("a", "a") and earlier.get("href") != later.get("href"):
        return True
    if tags == ("label", "label"):
        return True
    if "class" not in earlier and "class" not in later and tags != ("code", "code"):
        return False
    after = _first_text(element)
    # A lone character is a drop cap, a currency sign or a letter of an animation.
    if len(before) < 2 or len(after) < 2 or not _PARTS_OF_A_WORD.isdisjoint(tags):
        return False
    last, first = before[-1], after[0]
    if max(last, first) >= _UNSPACED or not (first.isalnum() or first in "$€£("):
        return False
    if tags == ("code", "code") or (first.isupper() and (last.islower() or last in ".:!?)")):
        return True
    # Editors cut prose into spans anywhere, even in mid-word.
    return not in_prose and (last.isalnum() or last in ":%)")


def runs_into_sentence(label: LexborNode, text: str, is_styled: bool) -> bool:
    """Whether a styled label is followed at once by a capital, as in <b class=x>Note</b>This."""
    ends = len(text) > 2 and (text[-1].islower() if is_styled else text[-1] in ":?!")
    if not ends or not (following := label.next):
        return False
    return (following.text_content or "")[:1].isupper()


def _first_text(element: LexborNode) -> str:
    while child := element.first_child:
        element = child
    return element.text_content or ""

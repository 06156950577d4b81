"""Right-to-left text. A PDF keeps only where each letter is, so the order is worked out again."""

import re
import unicodedata
from itertools import groupby
from operator import gt

from lacewing.reading.formats.readers.pdf.lines import rows_of
from lacewing.reading.formats.readers.pdf.words import RIGHT_TO_LEFT, Word

# In ems.
_NARROWEST_SPACE = 0.17
_WIDEST_SPACE = 0.8
_LETTER = r"[^\W\d_\u0590-\u08ff\ufb1d-\ufefc]"
_LEFT_TO_RIGHT = re.compile(_LETTER)
# Numbers and Latin words run left to right wherever they are.
_EMBEDDED = re.compile(rf"(?:{_LETTER}|\d)+(?:[-.,:/@_'+٫٬]+(?:{_LETTER}|\d)+)*%?")
# A file may name a bracket by its meaning or by its shape. Its place in the word tells.
_TURNED_BRACKET = re.compile(r"^[)\]](?=\w)|(?<=[\w%])[(\[](?=\W*$)")
_SHAPED_LETTERS = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")


def in_logical_order(words: list[Word]) -> tuple[list[Word], bool]:
    """The words, placed left to right as they are read, and whether that mirrored the page."""
    text = "".join([word.text for word in words])
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return words, False
    is_mirrored = gt(*_letter_counts(text))
    placed = []
    for row in rows_of(words):
        for phrase in _phrases([word for part in row for word in part.words]):
            start, end = phrase[0].left, phrase[-1].right
            space = (end - start - sum(w.right - w.left for w in phrase)) / max(len(phrase) - 1, 1)
            left = -end if is_mirrored else start
            for word in _reordered(phrase, is_mirrored):
                word.left, word.right = left, left + word.right - word.left
                left = word.right + space
                placed.append(word)
    return placed, is_mirrored


def _letter_counts(text: str) -> tuple[int, int]:
    return len(RIGHT_TO_LEFT.findall(text)), len(_LEFT_TO_RIGHT.findall(text))


def _phrases(letters: list[Word]) -> list[list[Word]]:
    """Joins letters into words as they are seen, left to right, and those into runs."""
    phrases: list[list[Word]] = []
    for letter in sorted(letters, key=_place):
        last = phrases[-1][-1] if phrases else None
        gap = (letter.left - last.right) / letter.style.size if last else _WIDEST_SPACE
        if last is None or gap >= _WIDEST_SPACE or letter.tag is not last.tag:
            phrases.append([letter])
        elif gap > _NARROWEST_SPACE and not _is_vowel_sign(letter):
            phrases[-1].append(letter)
        else:
            last.text += letter.text
            last.right = max(last.right, letter.right)
    return phrases


def _is_vowel_sign(letter: Word) -> bool:
    return bool(unicodedata.combining(letter.text[0]))


def _place(letter: Word) -> float:
    """A vowel sign is read after the letter that it stands over."""
    if _is_vowel_sign(letter):
        return letter.left - 0.1 * letter.style.size
    return (letter.left + letter.right) / 2


def _reordered(phrase: list[Word], on_mirrored_page: bool) -> list[Word]:
    text = "".join(word.text for word in phrase)
    backward_letters, forward_letters = _letter_counts(text)
    if not backward_letters and (forward_letters or not on_mirrored_page):
        return phrase
    # A line leans the way that its page does.
    is_backward = backward_letters * (3 if on_mirrored_page else 1) >= forward_letters

    def runs_backward(word: Word) -> bool:
        takes_the_lines_way = is_backward and not _LEFT_TO_RIGHT.search(word.text)
        return takes_the_lines_way or bool(RIGHT_TO_LEFT.search(word.text))

    runs = [(backward, list(run)) for backward, run in groupby(phrase, runs_backward)]
    ordered: list[Word] = []
    for backward, run in reversed(runs) if is_backward else runs:
        # The marks at the ends of a Latin phrase belong to the sentence around it.
        ends = {run[0], run[-1]} if is_backward else set()
        for word in run if backward else ends:
            word.text = _respelled(word.text)
        ordered += reversed(run) if backward else run
    return ordered


def _respelled(seen: str) -> str:
    text = _EMBEDDED.sub(lambda run: run[0][::-1], seen)[::-1]
    text = _TURNED_BRACKET.sub(lambda bracket: "([)]"[")]([".index(bracket[0])], text)
    return _SHAPED_LETTERS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)

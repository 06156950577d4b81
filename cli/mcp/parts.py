"""Long answers, cut into parts and kept, so that reading on fetches nothing."""

from collections import OrderedDict
from collections.abc import Iterator
from secrets import token_hex

from lacewing.problems import Code, Problem, invalid

_KEPT_CHARACTERS = 32_000_000
# For the note that says where the rest is.
_NOTE_ROOM = 120
# Best first: before a heading, between blocks, between lines, between words.
_BREAKS = (("\n\n#", 2), ("\n\n", 2), ("\n", 1), (" ", 1))


class LongAnswers:
    def __init__(self, size: int) -> None:
        self.size = size
        self._texts: OrderedDict[str, list[str]] = OrderedDict()
        self._characters = 0

    def first_of(self, text: str) -> str:
        """The text if it fits, else its first part."""
        if len(text) <= self.size:
            return text
        while self._texts and self._characters + len(text) > _KEPT_CHARACTERS:
            self._characters -= sum(map(len, self._texts.popitem(last=False)[1]))
        # Random, so that an id from before a restart finds nothing rather than another page.
        text_id = token_hex(6)
        self._texts[text_id] = list(split(text, self.size - _NOTE_ROOM))
        self._characters += len(text)
        return self.part(text_id, 1)

    def part(self, text_id: str, number: int) -> str:
        if text_id not in self._texts:
            raise Problem(
                Code.NOT_FOUND,
                f"No answer is kept as {text_id[:40]!r}.",
                hint="Make the first call again.",
            )
        self._texts.move_to_end(text_id)
        parts = self._texts[text_id]
        if number > len(parts):
            raise invalid(f"That answer has {len(parts)} parts.", "Ask for an earlier `part`.")
        onward = f'For more, call read_part with id "{text_id}" and part {number + 1}.'
        note = onward if number < len(parts) else "This is the end."
        return f"{parts[number - 1]}\n\n[Part {number} of {len(parts)}. {note}]"


def split(text: str, size: int) -> Iterator[str]:
    """Parts that join to the text, each but the last at least half of `size`."""
    start = 0
    while len(text) - start > size:
        end = _best_end(text, start + size // 2, start + size)
        yield text[start:end]
        start = end
    yield text[start:]


def _best_end(text: str, earliest: int, latest: int) -> int:
    for mark, kept in _BREAKS:
        if (found := text.rfind(mark, earliest, latest)) >= 0:
            return found + kept
    return latest

"""The inline content that the walk has gathered since the last block ended."""

import re

from lacewing.reading.blocks import BREAK, Block, Mark, Node, Picture, Style
from lacewing.reading.html.context import BlockContext

# Control codes, soft hyphens and zero-width spaces split words; a lone private glyph is an icon.
_UNSEEN = re.compile(r"[\x01-\x08\x0e-\x1b\x7f\xad\u200b\ufeff]|^\s*[\ue000-\uf8ff](?=\s*$)")


class InlineBuffer:
    """A style that is open when a block ends carries on into the next one."""

    __slots__ = ("_last_picture", "_marks", "_open", "_pictures", "pieces")

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._marks: list[Mark] = []
        self._pictures: list[Picture] = []
        # The latest image's URL, and how many pieces there were after it was added.
        self._last_picture = ("", 0)
        self._open: dict[Style, tuple[int, str]] = {}

    def add(self, text: str, style: Style, target: str = "") -> None:
        """Add text that has a style of its own."""
        self.pieces.append(text)
        if style not in self._open:
            self._mark(style, len(self.pieces) - 1, target)

    def add_picture(self, picture: Picture) -> None:
        """Add an image, unless it repeats the last: pages hold a copy for each size of screen."""
        last_url, position = self._last_picture
        if picture.url != last_url or "".join(self.pieces[position:]).strip():
            self._pictures.append(picture)
            self.add(" ", "image", picture.url)
        self._last_picture = (picture.url, len(self.pieces))

    def open(self, style: Style, target: str = "") -> Style | None:
        """The style to close later, or None if it is open already."""
        if style in self._open:
            return None
        self._open[style] = (len(self.pieces), target)
        return style

    def close(self, style: Style) -> None:
        self._mark(style, *self._open.pop(style))

    def ends_with_break(self) -> bool:
        last = self.pieces[-2:]
        return BREAK in last and (last[-1] == BREAK or last[-1].isspace())

    def _mark(self, style: Style, start: int, target: str) -> None:
        end, marks = len(self.pieces), self._marks
        if start == end:
            return
        if marks and marks[-1][2] == start:
            # Markdown cannot end a style and begin it again with nothing in between.
            last_style, last_start, _, last_target = marks[-1]
            if last_style == style != "image" and last_target == target:
                marks[-1] = (style, last_start, end, target)
                return
        marks.append((style, start, end, target))

    def take(self, node: Node, context: BlockContext) -> Block | None:
        """Empty the buffer into a block, if there is anything in it to see."""
        if self._open:
            for style, (start, target) in reversed(self._open.items()):
                self._mark(style, start, target)
                self._open[style] = (0, target)
        # Most blocks have no picture and many no mark, so they share one empty tuple.
        pieces, marks, pictures = self.pieces.copy(), self._marks or (), self._pictures or ()
        self.pieces.clear()
        if marks:
            self._marks, self._pictures = [], []
        text = "".join(pieces).strip().replace("\n", " ")
        # No white space is printable but the space, and most text needs no collapsing.
        if "  " in text or not text.isprintable():
            text = " ".join(text.split())
            if not text.isprintable():
                pieces = [_UNSEEN.sub("", piece) for piece in pieces]
                lines = map(str.split, "".join(pieces).split(BREAK))
                text = "\n".join([" ".join(words) for words in lines if words])
        self._last_picture = ("" if text else self._last_picture[0], 0)
        if not text and not pictures:
            return None
        links = link_chars = 0
        for style, start, end, _ in marks:
            if style == "link":
                links += 1
                is_all = end - start == len(pieces)
                link_chars += len(text if is_all else " ".join("".join(pieces[start:end]).split()))
        kind, level = (context.kind, context.level) if text else ("figure", 0)
        nesting = context.nesting
        return Block(kind, text, node, nesting, pieces, marks, pictures, links, link_chars, level)

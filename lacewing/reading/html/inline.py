"""The inline content that the walk has gathered since the last block ended."""

import re

from lacewing.reading.blocks import BREAK, SEAM, Block, Mark, Node, Picture, Style
from lacewing.reading.html.context import BlockContext
from lacewing.reading.white_space import collapsed

# Control codes, soft hyphens and zero-width spaces split words; a lone private glyph is an icon.
_UNSEEN = re.compile(r"[\x01-\x08\x0e-\x1b\x7f\xad\u200b\ufeff]|^\s*[\ue000-\uf8ff](?=\s*$)")


class InlineBuffer:
    """A style that is open when a block ends carries on into the next one."""

    __slots__ = ("_last_picture", "_marks", "_open", "_pictures", "_plain_marks", "pieces")

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._marks: list[Mark] = []
        # Blocks whose marks are the same share them, to save memory.
        self._plain_marks: dict[tuple[Mark, ...], tuple[Mark, ...]] = {}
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

    def is_empty(self) -> bool:
        return not self.pieces and not self._open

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
        block = self._block(node, context)
        self.pieces.clear()
        self._marks.clear()
        self._pictures.clear()
        return block

    def _block(self, node: Node, context: BlockContext) -> Block | None:
        pieces = self.pieces
        text = collapsed(pieces[0] if len(pieces) == 1 else "".join(pieces))
        if not text.isprintable():
            pieces = [piece if piece.isprintable() else _UNSEEN.sub("", piece) for piece in pieces]
            lines = [collapsed(line) for line in "".join(pieces).split(BREAK)]
            text = "\n".join([line for line in lines if line])
        self._last_picture = ("" if text else self._last_picture[0], 0)
        if not text and not self._pictures:
            return None
        block = Block(context.kind if text else "figure", text, node, context.nesting)
        block.seamed, block.level = SEAM.join(pieces), context.level if text else 0
        if self._marks:
            self._add_marks(block, pieces)
        return block

    def _add_marks(self, block: Block, pieces: list[str]) -> None:
        has_target = False
        for style, start, end, target in self._marks:
            has_target = has_target or bool(target)
            if style == "link":
                is_all = end - start == len(pieces)
                block.link_count += 1
                block.link_chars += len(
                    block.text if is_all else collapsed("".join(pieces[start:end]))
                )
        marks = tuple(self._marks)
        block.marks = marks if has_target else self._plain_marks.setdefault(marks, marks)
        block.pictures = tuple(self._pictures)

"""Divides a document's blocks among the formats, by the verdict on them and the user's options."""

from collections import Counter

from lacewing.options.reading import ReadingOptions
from lacewing.reading.blocks import Block, Document
from lacewing.reading.content import Verdict
from lacewing.reading.html.ads import find_ads

# For each block: the method that leaves it out, or None.
Methods = list[str | None]


class BlockGroups:
    def __init__(self, document: Document, verdict: Verdict, options: ReadingOptions) -> None:
        self._blocks, self._included = document.blocks, document.included
        # The rest of a menu, which only some options have read.
        self.unjudged: frozenset[Block] = verdict.unjudged
        self._ads = find_ads(document) if options.block_ads and document.body.is_html else set()
        self._also_kept = document.also_kept
        self._judged = self._as_asked(verdict.dropped_by)
        # A page that is all navigation is still better returned whole than empty.
        is_selected = options.only_main_content and None in self._judged
        self.methods = self._judged if is_selected else self._unseen()
        self.main = self._where(self.methods, None) if self._included is None else self._included

    @property
    def comments(self) -> list[Block]:
        return self._where(self._judged, "comments")

    @property
    def whole(self) -> list[Block]:
        """All that a reader sees, navigation included."""
        return self._where(self._unseen(), None)

    @property
    def removed(self) -> dict[str, int]:
        """How many blocks each method kept out of `main`."""
        if self._included is not None:
            return {"include_selectors": max(0, len(self._blocks) - len(self._included))}
        return dict(Counter(filter(None, self.methods)))

    def _unseen(self) -> Methods:
        return self._as_asked(["hidden" if each.node.hidden else None for each in self._blocks])

    def _as_asked(self, methods: Methods) -> Methods:
        """Without the ads, and with what the user keeps."""
        if not self._ads and not self._also_kept:
            return methods
        pairs = zip(self._blocks, methods, strict=True)
        return [
            None if block in self._also_kept else "block_ads" if block in self._ads else method
            for block, method in pairs
        ]

    def _where(self, methods: Methods, wanted: str | None) -> list[Block]:
        pairs = zip(self._blocks, methods, strict=True)
        return [block for block, method in pairs if method == wanted]

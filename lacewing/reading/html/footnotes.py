"""Pairs each footnote with the references to it that came before."""

import re
from typing import Final

from lacewing.reading.blocks import Attributes, Block, Node

_REFERENCE: Final = re.compile(r"noteref|footnote-(?:ref|anchor)|fnref|cite_ref|#fn[:-]?\d")
_LABEL: Final = re.compile(r"\[?(\w{1,12})\]?").fullmatch


class Footnotes:
    def __init__(self) -> None:
        # The label of each footnote that has been cited, by the id of its element.
        self.labels: dict[str, str] = {}
        self._taken: set[str] = set()

    def cited_by(self, link: Attributes, text: str, around: Node) -> str | None:
        """The label that a link to a fragment cites, if it is a footnote reference."""
        shown = _LABEL(text)
        if not shown:
            return None
        names = [link.get("role"), link.get("class"), link.get("id"), link["href"]]
        if around.tag == "sup":
            names += around.attributes.get("class"), around.attributes.get("id")
        if not _REFERENCE.search(" ".join(filter(None, names))):
            return None
        target = (link["href"] or "")[1:]
        if target not in self.labels:
            label = shown[1] if shown[1] not in self._taken else f"{shown[1]}-{len(self.labels)}"
            self._taken.add(label)
            self.labels[target] = label
        return self.labels[target]


def is_own_label(block: Block) -> bool:
    """Whether a block only repeats the number of the footnote that it is in."""
    nest = block.nesting[-1] if block.nesting else None
    return bool(nest and nest.kind == "footnote" and block.text.strip("[].") == nest.label)

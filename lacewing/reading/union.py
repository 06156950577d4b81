"""Merging what a browser showed with what the static HTML had. The rendered page leads."""

import re
from collections import Counter, defaultdict, deque
from dataclasses import replace
from functools import cache, cached_property
from itertools import takewhile

from lacewing.reading.blocks import Block, Document, Node
from lacewing.reading.html.roles import MEASURED
from lacewing.reading.refusals import is_placeholder
from lacewing.reading.source import Comparison

# Two blocks in one place that share this much of the shorter one's words are one, rewritten.
_SAME_WORDS = 0.9
# A static block is compared with this many of the new blocks in its place.
_MOST_CANDIDATES = 30
# Anything shorter is found inside other text by chance.
_LEAST_PART_CHARS = 8
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d[\d.,:]*")
# The end of a shortened text: what is left of a word, an ellipsis, and perhaps "Read more".
_CUT_OFF = re.compile(r"\b\w{0,30} ?(?:…|\.\.\.).{0,20}$")
_MEASURED_HIDDEN = f"[{MEASURED}~=hidden]"


class DocumentUnion:
    def __init__(self, rendered: Document, static: Document) -> None:
        self._rendered = rendered
        self._static = static
        # Text that is hidden within a line is in no block.
        self._hidden = [node.text() for node in rendered.tree.css(_MEASURED_HIDDEN)]
        self._whole = _Alignment(rendered.blocks, static.blocks, self._hidden)

    def comparison(self) -> Comparison:
        whole = self._whole
        rendered_chars = _chars(self._rendered.blocks)
        lost = [block for blocks in whole.lost.values() for block in blocks]
        regained = _chars(list(whole.uncut.values())) - _chars(list(whole.uncut))
        union_chars = rendered_chars + _chars(lost) + regained
        gained = max(_chars(whole.new) - _chars(whole.rewritten), 0)
        return Comparison(
            # Static text that the browser hides is no part of the page, so it does not count.
            static_chars=union_chars - gained,
            rendered_chars=rendered_chars,
            union_chars=union_chars,
            static_coverage=round(1 - gained / (union_chars or 1), 3),
            blocks_only_in_static=len(lost) + len(whole.uncut),
            blocks_only_in_rendered=len(whole.new),
        )

    def document(self) -> Document:
        """It takes the static document's blocks over, so that one is of no use afterwards."""
        rendered, static = self._rendered, self._static
        included = rendered.included
        if included is not None:
            included = _Alignment(included, static.included or [], self._hidden).merged()
        only_static = {url: text for url, text in static.links.items() if url not in rendered.links}
        return replace(
            rendered,
            blocks=self._whole.merged(),
            included=included,
            links=rendered.links | only_static,
        )


class _Alignment:
    """Pairs the blocks of both sides, and finds a place for each that only the static side has."""

    def __init__(self, rendered: list[Block], static: list[Block], hidden: list[str]) -> None:
        self._rendered = rendered
        self._words, self._shape = cache(_words), cache(_shape)
        self._static_shapes = Counter(map(self._shape, static))
        self._hidden_words = {word for text in hidden for word in _WORD.findall(text.casefold())}
        self._places = {block: place for place, block in enumerate(rendered)}
        self._pairs = _pairs(rendered, static)
        self._known = {*map(_key, rendered), *map(_squeezed, hidden)}
        paired = set(self._pairs.values())
        self.new = [block for block in rendered if block not in paired and not block.node.hidden]
        self._unclaimed = set(self.new)
        # Static blocks by the place of the rendered block that they follow, -1 being the start.
        self.lost: defaultdict[int, list[Block]] = defaultdict(list)
        # Rendered blocks that a script has cut short, and the static ones that are whole.
        self.uncut: dict[Block, Block] = {}
        self.rewritten: list[Block] = []
        place = -1
        for block in static:
            place = self._place(block, place)

    def merged(self) -> list[Block]:
        counterparts = _counterparts(self._pairs)
        root = [*self._rendered[0].node.lineage()][-1] if self._rendered else None
        merged = [_graft(lost, counterparts, root) for lost in self.lost.get(-1, ())]
        for place, block in enumerate(self._rendered):
            if whole := self.uncut.get(block):
                block = whole.in_place_of(block)
            merged.append(block)
            merged += [_graft(lost, counterparts, root) for lost in self.lost.get(place, ())]
        return merged

    def _place(self, block: Block, place: int) -> int:
        """Place a static block that follows the rendered one at `place`. Gives the next place."""
        if paired := self._pairs.get(block):
            return self._places[paired]
        key = _key(block)
        if block.node.hidden or not key or key in self._known or is_placeholder(block.text):
            return place
        if candidate := self._rewriting_of(block, place):
            self._unclaimed.discard(candidate)
            self._pairs[block] = candidate
            self.rewritten.append(block)
            if key not in self._new_text and self._is_cut_short(candidate, block):
                self.uncut[candidate] = block
            return self._places[candidate]
        # A script may have joined it to its neighbours, or split it.
        if len(key) >= _LEAST_PART_CHARS and key in self._new_text:
            self.rewritten.append(block)
        else:
            self.lost[place].append(block)
        return place

    def _rewriting_of(self, block: Block, place: int) -> Block | None:
        """The new block, between the same shared neighbours, that is this one in other words."""
        for candidate in self._rendered[place + 1 : place + 1 + _MOST_CANDIDATES]:
            if candidate not in self._unclaimed:
                if not candidate.node.hidden:
                    break
            elif candidate.kind == block.kind and self._are_alike(block, candidate):
                return candidate
        return None

    def _are_alike(self, static: Block, rendered: Block) -> bool:
        """In doubt they are not: to say a thing twice is better than to lose it."""
        if (shape := self._shape(static)) == self._shape(rendered):
            # Only numbers differ. That is a counter or a price, unless it is one of a series.
            return self._static_shapes[shape] == 1
        ours, theirs = self._words(static), self._words(rendered)
        return (ours & theirs).total() >= _SAME_WORDS * (min(ours.total(), theirs.total()) or 1)

    def _is_cut_short(self, shown: Block, whole: Block) -> bool:
        """As by "Read more", or by a table's paging. What was hidden on purpose stays out."""
        missing = self._words(whole) - self._words(shown)
        if missing.total() < 3 * max(1, (self._words(shown) - self._words(whole)).total()):
            return False
        return not missing.keys() <= self._hidden_words

    @cached_property
    def _new_text(self) -> str:
        return "".join(map(_key, self.new))


def _pairs(rendered: list[Block], static: list[Block]) -> dict[Block, Block]:
    """For each static block, the rendered one with the same content. Repeats pair off in order."""
    waiting: defaultdict[str, deque[Block]] = defaultdict(deque)
    for block in rendered:
        waiting[_key(block)].append(block)
    return {block: same.popleft() for block in static if (same := waiting.get(_key(block)))}


def _counterparts(pairs: dict[Block, Block]) -> dict[Node, Node]:
    """The rendered element that stands for each static one around a paired block."""
    counterparts: dict[Node, Node] = {}
    for static, rendered in pairs.items():
        for ours, theirs in zip(static.node.lineage(), rendered.node.lineage(), strict=False):
            if ours in counterparts or ours.tag != theirs.tag:
                break
            counterparts[ours] = theirs
    return counterparts


def _graft(block: Block, counterparts: dict[Node, Node], root: Node | None) -> Block:
    """Hang a static block in the rendered tree, so that it is judged with what is around it."""
    strays = list(takewhile(lambda node: node not in counterparts, block.node.lineage()))
    for node in reversed(strays):
        if not node.parent:
            counterparts[node] = root or node
            continue
        node.parent = counterparts[node.parent]
        counterparts[node] = node
    block.node = counterparts[block.node]
    for nest in block.nesting:
        nest.owner = nest.owner and counterparts.get(nest.owner, nest.owner)
    return block


def _key(block: Block) -> str:
    """A picture goes by its description where it has one, since scripts swap its address."""
    return _squeezed(block.text or "".join(one.alt or one.url for one in block.pictures))


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()


def _words(block: Block) -> Counter[str]:
    return Counter(_WORD.findall(_CUT_OFF.sub("", block.text).casefold()))


def _shape(block: Block) -> str:
    return _NUMBER.sub("0", _key(block))


def _chars(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks if not block.node.hidden)

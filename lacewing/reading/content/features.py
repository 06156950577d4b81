"""What the networks see: a table with a row for each feature and a column for each block."""

from typing import NamedTuple

import numpy as np

from lacewing.reading.content.boxes import first_positions
from lacewing.reading.content.facts import (
    EACH_KIND,
    FORM,
    KINDS,
    LINK_AWAY,
    LINK_TO_FRAGMENT,
    NAV,
    NO_LINK,
)
from lacewing.reading.content.lexicon import LogOdds
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.roles import as_rows
from lacewing.reading.content.words import (
    CHARACTER_CLASSES,
    COLON,
    STOP,
    Array,
    integers,
    is_among,
    running_total,
    slots_of,
    word_pairs,
)

_SHORTEST_TOPIC_WORD = 5
_LARGEST_INPUT = 20_000
_SIGN_BIT = np.uint32(1 << 31)


class Neighbours(NamedTuple):
    """For each block, the others that say something about it."""

    before: Array
    after: Array
    heading: Array
    # A number that it shares with the blocks of the same markup.
    peers: Array
    # The three smallest boxes around it.
    boxes: Array

    def among_peers(self, values: Array) -> Array:
        return np.bincount(self.peers, values)[self.peers]


def neighbours_of(page: PageFeatures) -> Neighbours:
    outline = page.outline
    position = np.arange(len(outline.holder))
    second = outline.parent[outline.holder]
    return Neighbours(
        before=np.maximum(position - 1, 0),
        after=np.minimum(position + 1, position[-1]),
        heading=page.facts.last_heading,
        peers=outline.peers,
        boxes=np.array([outline.holder, second, outline.parent[second]]),
    )


def block_features(
    page: PageFeatures, neighbours: Neighbours, log_odds: LogOdds, type_chances: Array
) -> Array:
    facts = page.facts
    telling = as_table(
        [facts.size, facts.link_share, facts.is_heading, log_odds.text, log_odds.lineage]
    )
    boxes = as_table(_of_boxes(page, log_odds))
    peer_count = np.bincount(neighbours.peers)[neighbours.peers]
    of_page = [*type_chances, facts.prose.sum(), float(page.in_main.any())]
    rows = [
        telling,
        telling.take(neighbours.before, axis=1),
        telling.take(neighbours.after, axis=1),
        telling[3:].take(neighbours.heading, axis=1),
        log_odds.names,
        log_odds.headings,
        neighbours.among_peers(facts.prose) / (facts.prose.sum() + 1),
        facts.is_italic,
        facts.is_cut_short,
        np.bincount(facts.link_address)[facts.link_address] * (facts.link_address > 0),
        log_odds.lineage - log_odds.lineage.max(),
        peer_count,
        *(neighbours.among_peers(row) / peer_count for row in telling[[0, 1, 3]]),
        neighbours.among_peers(facts.size) / (facts.size.sum() + 1),
        facts.kind == EACH_KIND,
        facts.landmark == np.arange(NAV + 1)[:, None],
        facts.level == 1,
        page.in_main,
        page.in_article,
        facts.level,
        facts.link_count,
        facts.link_target == np.array([[NO_LINK], [LINK_AWAY], [LINK_TO_FRAGMENT]]),
        facts.pictures,
        facts.nesting,
        facts.is_bold,
        facts.hidden,
        *_of_text(page),
        *_of_place(page, neighbours),
        _of_roles(page),
        *(boxes.take(around, axis=1) for around in neighbours.boxes),
        for_each_block(of_page, page),
    ]
    return squashed(as_table(rows))


def as_table(rows: list[Array]) -> Array:
    return np.concatenate([row if row.ndim > 1 else row[None] for row in rows], dtype=np.float32)


def squashed(table: Array) -> Array:
    """A float32 table on one scale: about linear near zero, and logarithmic beyond."""
    magnitude = np.abs(table)
    magnitude.clip(0, _LARGEST_INPUT, out=magnitude)
    magnitude *= 3
    magnitude += 1
    # `np.copysign` would take longer than all the rest.
    bits = np.log(magnitude, out=magnitude).view(np.uint32)
    bits |= table.view(np.uint32) & _SIGN_BIT
    return magnitude


def for_each_block(values: list[float], page: PageFeatures) -> Array:
    return np.array(values, np.float32)[:, None].repeat(len(page.facts.size), axis=1)


def _of_text(page: PageFeatures) -> list[Array]:
    facts = page.facts
    words, characters = facts.words.hashes, facts.words.characters
    count, slots = len(facts.size), slots_of(words.items)
    # How much of its vocabulary the page's prose uses: teasers and notices are off topic.
    is_topical = facts.words.lengths >= _SHORTEST_TOPIC_WORD
    weight = np.minimum(facts.prose / 30, 1).repeat(words.sizes)
    elsewhere = np.sqrt((np.bincount(slots, weight)[slots] - weight).clip(0, 4))
    described = words.totals(is_among(word_pairs(words.items), word_pairs(page.claims.description)))
    keys = words.totals(words.items).astype(np.intp) + facts.length
    first = integers(first_positions(keys.tolist()))
    cells = np.arange(0, count * CHARACTER_CLASSES, CHARACTER_CLASSES).repeat(characters.sizes)
    cells += characters.items
    classes = np.bincount(cells, minlength=count * CHARACTER_CLASSES).reshape(count, -1).T
    return [
        page.in_title,
        page.of_title,
        described / (words.sizes + 1),
        words.totals(elsewhere * is_topical) / (words.totals(is_topical) + 1),
        first != np.arange(count),
        np.bincount(first)[first],
        classes / characters.sizes,
        characters.items[np.maximum(characters.bounds[1:] - 2, 0)] == np.array([[STOP], [COLON]]),
    ]


def _of_place(page: PageFeatures, neighbours: Neighbours) -> list[Array]:
    facts, outline = page.facts, page.outline
    position = np.arange(len(facts.size))
    prose = running_total(facts.prose)
    headings = facts.is_heading.cumsum()
    # The share of the page in the smallest box that holds both the block and the headline.
    around = page.around_headline
    sharing = outline.shared_with(around)
    shared = around[sharing - 1]
    return [
        position / len(position),
        position - page.headline,
        position - neighbours.heading,
        headings - headings[page.headline],
        facts.level[neighbours.heading],
        prose[:-1] / (prose[-1] + 1),
        prose[:-1] - prose[page.headline],
        (prose[outline.end[shared]] - prose[outline.start[shared]]) / (prose[-1] + 1),
        sharing - len(around),
        outline.depth[outline.holder] - sharing,
        # How many boxes begin and end with it.
        np.bincount(outline.start, minlength=len(position)),
        np.bincount(outline.end - 1, minlength=len(position)),
    ]


def _of_roles(page: PageFeatures) -> Array:
    """For each role: 3 if the block has it, 2 if its box has, 1 if one of eight ancestors has."""
    outline = page.outline
    # The names of a wrapper around most of the page say nothing of any one block.
    roles = outline.box_roles * (outline.end - outline.start < outline.end[0] / 2)
    ancestor = outline.parent
    for _ in range(3):
        roles, ancestor = roles | roles[ancestor], ancestor[ancestor]
    near = outline.near_roles
    rows = as_rows(np.concatenate([outline.block_roles, near, near | roles[outline.holder]]))
    counts: Array = rows.reshape(len(rows), 3, -1).sum(1, dtype=np.uint8)
    return counts


def _of_boxes(page: PageFeatures, log_odds: LogOdds) -> list[Array]:
    facts, outline = page.facts, page.outline
    values = [
        facts.size + 0.01,
        facts.prose + 0.01,
        facts.size * facts.link_share,
        facts.size * log_odds.text,
        facts.is_heading,
        facts.kind == KINDS["figure"],
        facts.is_heading * facts.link_share,
        facts.is_cut_short,
        facts.landmark == FORM,
    ]
    totals = outline.each_total(values)
    size, prose, linked, text, headings = totals[:5]
    blocks = outline.end - outline.start
    direct = np.bincount(outline.holder, facts.prose, len(blocks))
    return [
        blocks,
        size,
        size / blocks,
        size / size[outline.parent],
        prose / prose[0],
        prose / size,
        direct / (direct.max() + 1),
        linked / size,
        text / size,
        headings,
        totals[5:] / blocks,
        outline.start - page.headline,
        log_odds.text[outline.start],
        np.bincount(outline.twins)[outline.twins],
    ]

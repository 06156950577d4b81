"""The second network's extra features: where the first one found the page's content to be."""

import numpy as np

from lacewing.reading.content.features import Neighbours, as_table, for_each_block, squashed
from lacewing.reading.content.page_features import PageFeatures
from lacewing.reading.content.words import Array, running_total

# In blocks, before and after.
_WINDOWS = (4, 15)
# How much a container is judged by what it leaves out, against what it lets in.
_RECALL_WEIGHTS = (0.5, 0.3)


def context_features(page: PageFeatures, neighbours: Neighbours, chance: Array) -> Array:
    outline, size = page.outline, page.facts.size + 0.01
    content, words = running_total(chance * size), running_total(size)
    whole = content[-1]
    box_content = content[outline.end] - content[outline.start]
    box_words = words[outline.end] - words[outline.start]
    peer_content = neighbours.among_peers(chance * size)
    position = np.arange(len(size))
    # How many words are at least as likely to be content.
    order = (-chance).argsort(kind="stable")
    ahead = size[order].cumsum()[(-chance[order]).searchsorted(-chance, side="right") - 1]
    before, after = neighbours.before, neighbours.after
    rows = [
        chance,
        chance - chance.max(),
        chance[np.array([before, after, neighbours.heading, before[before], after[after]])],
        content[:-1] / whole,
        1 - content[1:] / whole,
        (box_content / box_words)[neighbours.boxes],
        (box_content / whole)[neighbours.boxes],
        peer_content / neighbours.among_peers(size),
        peer_content / whole,
        peer_content / peer_content.max(),
        ahead,
        ahead / whole,
    ]
    # The block in the middle of the content, and what parts each other block from it.
    middle = min(int(content.searchsorted(whole / 2)), len(size)) - 1
    around = outline.around(middle)
    sharing = outline.shared_with(around)
    others = running_total((1 - chance) * page.facts.is_shown)
    outer = outline.parent[neighbours.boxes[-1]]
    outer = np.array([outer, outline.parent[outer], around[sharing - 1]])
    section = neighbours.heading
    twin_share = np.bincount(outline.twins, box_content) / (
        np.bincount(outline.twins, box_words) + 1e-9
    )
    rows += [
        position - middle,
        others[:-1] - others[middle],
        sharing - len(around),
        outline.depth[outline.holder] - sharing,
        (box_content / box_words)[outer],
        (box_content / whole)[outer],
        twin_share[outline.twins[neighbours.boxes]],
        np.bincount(section, chance * size)[section] / np.bincount(section, size)[section],
    ]
    for reach in _WINDOWS:
        first = np.array([np.maximum(position - reach, 0), position + 1])
        last = np.array([position, np.minimum(position + reach + 1, len(size))])
        rows.append((content[last] - content[first]) / (words[last] - words[first] + 1))
    of_page = [whole, (chance**2 * size).sum() / whole]
    for weight in _RECALL_WEIGHTS:
        best = (box_content / (whole * weight + box_words * (1 - weight))).argmax()
        rows.append(position - position.clip(outline.start[best], outline.end[best] - 1))
        of_page.append(box_content[best] / whole)
    return squashed(as_table([*rows, for_each_block(of_page, page)]))

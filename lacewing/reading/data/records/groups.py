"""Elements that one template wrote many times, and how much a group is like a page's main list."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from statistics import fmean

from lacewing.reading.data.money import find_money
from lacewing.reading.data.records.cards import HEADINGS, CardReader
from lacewing.reading.data.records.elements import Element, Elements

_DIGIT = re.compile(r"\d")
_PARTS_OF_A_CARD = 4
_NOT_ITEMS = frozenset(
    {"td", "th", "br", "option", "button", "label", "b", "i", "em", "strong", "code"}
)


def repeated(page: Elements) -> Iterator[list[Element]]:
    """Siblings of one kind, with those of the same kind in other rows and sections."""
    kinds = {page.all[0]: ""}
    groups: defaultdict[tuple[str, str, int], list[Element]] = defaultdict(list)
    depths = {page.all[0]: 0}
    for parent in page.all:
        counts = Counter(name for child in parent.children for name in _classes(child))
        for child in parent.children:
            # Its commonest class is the template's. Others say "odd", "sale" or "post-12".
            shared = max(_classes(child), key=counts.__getitem__, default="")
            kinds[child], depths[child] = f"{child.tag}.{shared}", depths[parent] + 1
            if child.end_text > child.first_text and child.tag not in _NOT_ITEMS:
                # With no class to go by, only siblings are alike.
                home = (
                    kinds[parent]
                    if shared or not kinds[parent].endswith(".")
                    else _home(parent, kinds)
                )
                groups[kinds[child], home, depths[child]].append(child)
    return (group for group in groups.values() if len(group) > 1)


def _home(parent: Element, kinds: dict[Element, str]) -> str:
    above = parent.parent
    return f"{kinds[parent]} {above.index}" if above else ""


def _classes(element: Element) -> list[str]:
    return (element.attributes.get("class") or "").split()[:12]


class Judge:
    """`content` is the text of the page's main content, by which its lists are told from others."""

    def __init__(self, page: Elements, reader: CardReader, content: str) -> None:
        self._page = page
        self._reader = reader
        self._content = content
        texts = [text for text, _ in page.texts]
        self._characters = [0, *accumulate(map(len, texts))]
        self._prices = [0, *accumulate(len(text) < 30 and _is_priced(text) for text in texts)]
        self._images = [0, *accumulate(one.tag == "img" for one in page.all)]
        self._titles = [
            0,
            *accumulate(one.tag in HEADINGS or one.tag == "time" for one in page.all),
        ]
        self._urls = [reader.url_of(one) for one in page.all]
        self._links = [0, *accumulate(map(bool, self._urls))]

    def rough(self, group: list[Element]) -> float:
        return sum(map(self._worth, group)) * min(1, (len(group) / 4) ** 2)

    def close(self, group: list[Element]) -> float:
        """`rough`, lowered if the items lead to one place, differ in form or are not content."""
        sample = group[:: max(1, len(group) // 30)]
        targets = {
            tuple(filter(None, self._urls[one.index : one.end][:200])) or one for one in sample
        }
        longest = list(map(self._longest_text, sample))
        kept = fmean(text[:40] in self._content for text in longest)
        if group[0].is_control and kept < 0.3:
            return 0
        forms = [
            {(part.tag, *_classes(part)[:1]) for part in self._page.inside(one)[:80]}
            for one in sample
        ]
        counts = Counter(part for form in forms for part in form)
        usual = {part for part, count in counts.items() if count > len(sample) / 2}
        alike = sum(len(form & usual) / len(form | usual) for form in forms) / len(sample)
        distinct = min(len(targets), len(set(longest)) + len(sample) // 2) / len(sample)
        return self.rough(group) * distinct * (0.25 + 0.75 * kept) * math.pow(alike, 1.5)

    def with_strays(self, group: list[Element]) -> list[Element]:
        """The group, and the cards of its template that the content has in other places."""
        members, found, end = set(group), [], 0
        classes = set.intersection(*(set(_classes(one)) for one in group))
        least = fmean(map(self._worth, group)) / 2
        around = {above for one in group for above in one.lineage(self._page.all[0])}
        for one in self._page.all:
            is_stray = (
                one.tag == group[0].tag
                and bool(classes)
                and one not in around
                and classes.issubset(_classes(one))
                and self._worth(one) > least
                and self._longest_text(one)[:40] in self._content
            )
            if one.index >= end and (is_stray or one in members):
                found.append(one)
                end = one.end
        return found

    def _longest_text(self, item: Element) -> str:
        return max((text for text, _ in self._page.texts_in(item)[:30]), key=len, default="")

    def _worth(self, item: Element) -> float:
        def within(totals: list[int]) -> int:
            return totals[item.end] - totals[item.index]

        characters = self._characters[item.end_text] - self._characters[item.first_text]
        has_price = self._prices[item.end_text] > self._prices[item.first_text]
        texts, links = item.end_text - item.first_text, within(self._links)
        parts = (
            min(texts, 3)
            + 1.5 * bool(within(self._images))
            + 2 * has_price
            + 1.5 * bool(within(self._titles))
        )
        if item.is_control and parts < _PARTS_OF_A_CARD:
            return 0
        worth = math.sqrt(min(characters, 150) / 100) * parts
        # A word or two with nothing else is a tag or a label.
        worth *= 0.5 if parts == 1 and characters < 25 else 1
        return worth * (1 if links else 0.35) * (0.15 if item.is_control else 1)


def _is_priced(text: str) -> bool:
    return text in ("$", "€", "£") or (bool(_DIGIT.search(text)) and any(find_money(text)))

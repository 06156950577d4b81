"""The fields of one repeated item: a product's card, a search result, a post."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from lacewing.reading.data.money import Money, as_text, currency_of, find_money
from lacewing.reading.data.product.facts import overlap, words_of
from lacewing.reading.data.product.prices import says_other_amount
from lacewing.reading.data.records.elements import Element, Elements
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.html.images import picture_of
from lacewing.reading.metadata.dates import iso_date

Record = dict[str, str | None]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_TITLE = re.compile(r"(?<!sub)(?<!sub-)title|headline|(?<![a-z])(?:product|item)?-?name(?![a-z])")
_NOT_TITLE = re.compile(r"brand|vendor|author|categor|price|badge|color|colour|user|label")
_STRUCK = re.compile(
    r"line-through|strike|(?<![a-z])(?:old|was|compare|original|rrp|msrp)(?![a-z])"
)
# Fields that templates name in a class.
_NAMED = {
    name: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")
    for name, words in {
        "author": "author|byline",
        "brand": "brand|vendor",
        "category": "category",
        "company": "company|employer",
        "location": "location|address",
        "availability": "availability|stock",
        "rating": "rating",
    }.items()
}
_SHORTEST_DESCRIPTION = 30
_LONGEST_DATE = 60
_LONGEST_FIELD = 120
_MOST_PRICED_CHARACTERS = 600


class CardReader:
    def __init__(self, page: Elements, url: str | None, language: str | None) -> None:
        self._page = page
        self._urls = Resolver(url)
        self._locale = url, language

    def read(self, cards: list[Element]) -> list[Record]:
        # What many cards say is a label or a button. Numbers aside, "3 sizes" is such a text too.
        counts = Counter(
            text
            for card in cards
            for text in {_without_numbers(text) for text, _ in self._page.texts_in(card)[:40]}
        )
        labels = {text for text, count in counts.items() if count >= max(3, len(cards) / 5)}
        return [self._read(card, labels) for card in cards]

    def _read(self, card: Element, labels: set[str]) -> Record:
        page, inside = self._page, self._page.inside(card)
        links = [one for one in inside if self.url_of(one)]
        pictures = [
            picture
            for one in inside
            if one.tag == "img"
            and (picture := picture_of(one.node, one.attributes, self._urls, False))
        ]
        titled = self._title(card, links, labels, words_of(pictures[0].alt if pictures else ""))
        title = (
            self._full_title(titled) if titled else next((p.alt for p in pictures if p.alt), None)
        )
        near_title = [*titled.lineage(card), *page.inside(titled)] if titled else []
        if card.tag == "dd" and (term := page.all[card.index - 1].lineage(page.all[0])):
            terms = (one for one in term if one.tag == "dt" and one.parent is card.parent)
            near_title[:0] = [part for one in terms for part in page.inside(one)]
        record: Record = {
            "title": title,
            "url": next(filter(None, map(self.url_of, near_title + links)), None),
            **self._prices(card),
            "image": next((picture.url for picture in pictures), None),
            "date": next(filter(None, map(iso_date, self._dates(card, inside, title))), None),
        }
        for name, pattern in _NAMED.items():
            named = (page.text_of(one) for one in inside[1:] if pattern.search(one.names))
            record[name] = next(
                (text for text in named if 0 < len(text) <= _LONGEST_FIELD and text != title), None
            )
        record["description"] = self._description(card, titled, set(record.values()))
        return record

    def url_of(self, element: Element) -> str | None:
        href = element.attributes.get("href") if element.tag == "a" else None
        is_link = href and (href[0] != "#" or href[1:2] in ("/", "!")) and href != "#!"
        return (self._urls[href] or None) if href and is_link else None

    def _title(
        self, card: Element, links: list[Element], labels: set[str], pictured: frozenset[str]
    ) -> Element | None:
        def score(element: Element) -> float:
            text = self._page.text_of(element)
            if len(text) < 2 or len(text) > 300 or not any(map(str.isalpha, text)):
                return -9
            targets = {linked.get(one) for one in (*element.lineage(card), *element.children)} - {
                None
            }
            words = words_of(text)
            return (
                2.0 * (element.tag in HEADINGS)
                + 1.5 * bool(_TITLE.search(element.names))
                + 1.0 * bool(targets)
                + 0.7 * bool(links and linked[links[0]] in targets)
                + 1.5 * overlap(words, pictured) * math.sqrt(overlap(pictured, words))
                - 1.5 * (_without_numbers(text) in labels)
                - 2.0 * bool(_NOT_TITLE.search(element.names) and element is not card)
                - 1.5 * (len(text) < 25 and any(find_money(text)))
                - 1.5 * any(one.tag in ("button", "time") for one in element.lineage(card))
                - (0.2 if element.tag in HEADINGS else 0.7)
                * (element.end_text - element.first_text - 1)
                + min(len(text), 30) / 25
                - (len(text) > 130)
                - 0.03 * (element.first_text - card.first_text)
            )

        linked = {one: self.url_of(one) for one in links}
        owners = {element for _, element in self._page.texts_in(card)[:40]}
        candidates = [
            one
            for one in self._page.inside(card)
            if 0 < one.end_text - one.first_text <= 8
            and (one in owners or one.tag in HEADINGS or _TITLE.search(one.names))
        ]
        best = max(candidates[:60], key=score, default=None)
        return best if best and score(best) > -0.5 else None

    def _full_title(self, element: Element) -> str:
        """A title that is cut short with dots is often whole in an attribute."""
        text = self._page.text_of(element)
        if (start := text.rstrip(".… ")) != text and text.endswith(("...", "…")):
            for one in [*self._page.inside(element), element.parent or element]:
                if (whole := " ".join((one.attributes.get("title") or "").split())).startswith(
                    start
                ):
                    return whole
        return text

    def _prices(self, card: Element) -> Record:
        asked: list[Money] = []
        former: list[Money] = []
        for money, is_struck in self._amounts(card):
            (former if is_struck else asked).append(money)
        if not asked:
            return {"price": None, "regular_price": None, "currency": None}
        # Of two prices side by side, the buyer pays the lower.
        price = min(
            asked[:2],
            key=lambda one: one.amount if one.amount > asked[0].amount / 4 else asked[0].amount + 1,
        )
        regular = next((one.amount for one in former if one.amount > price.amount), None)
        return {
            "price": as_text(price.amount),
            "regular_price": as_text(regular) if regular else None,
            "currency": currency_of(price.sign, *self._locale),
        }

    def _amounts(self, card: Element) -> Iterator[tuple[Money, bool]]:
        """Prose that mentions an amount gives no price."""
        line = ""
        owners: list[Element] = []
        for text, element in self._page.texts_in(card):
            if len(text) <= 40 and len(line) < _MOST_PRICED_CHARACTERS:
                is_cents = (
                    len(text) == 2 and text.isdigit() and re.search(r"[^\d\s.,] ?[\d,]+$", line)
                )
                gap = "." if is_cents else "" if text[0] in ".," or line[-1:] in ".," else " \u200e"
                line += gap + text
                owners += [element] * (len(line) - len(owners))
        for money in find_money(line):
            if not says_other_amount(line[: money.start].replace("\u200e", ""), line[money.end :]):
                around = list(owners[money.end - 1].lineage(card))[:3]
                yield (
                    money,
                    any(
                        one.tag in ("del", "s", "strike") or _STRUCK.search(one.names)
                        for one in around
                    ),
                )

    def _dates(
        self, card: Element, inside: list[Element], title: str | None
    ) -> Iterator[str | None]:
        yield from (one.attributes.get("datetime") for one in inside if one.tag == "time")
        for text, _ in self._page.texts_in(card)[:40]:
            if len(text) <= _LONGEST_DATE and text != title and not text.isdigit():
                yield text

    def _description(
        self, card: Element, titled: Element | None, used: set[str | None]
    ) -> str | None:
        apart = set(self._page.inside(titled)) if titled else set()
        owners = dict.fromkeys(
            element for _, element in self._page.texts_in(card) if element not in apart
        )
        texts = [
            self._page.text_of(one)
            for one in list(owners)[:40]
            if not (titled and one.index < titled.index < one.end)
        ]
        longest = max((text for text in texts if text not in used), key=len, default="")
        return longest if len(longest) >= _SHORTEST_DESCRIPTION else None


def _without_numbers(text: str) -> str:
    return text.strip("0123456789 ")

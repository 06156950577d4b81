"""The format `product`. It joins what a page declares, what it embeds and what it shows."""

import math
import re
from dataclasses import replace
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from lacewing.page import Metadata, PageType
from lacewing.product import Product
from lacewing.reading.blocks import Block, Document
from lacewing.reading.data.money import as_text, currency_of
from lacewing.reading.data.product.declared import declared_facts
from lacewing.reading.data.product.facts import Facts, words_of
from lacewing.reading.data.product.prices import ShownPrice, shown_prices
from lacewing.reading.data.product.shown import buy_buttons, shown_facts
from lacewing.reading.data.product.state import state_facts
from lacewing.reading.data.product.text import PageText
from lacewing.reading.html.addresses import Resolver

_FIELDS = (
    "name", "price", "regular_price", "currency", "availability", "sku", "gtin", "brand", "images",
    "rating", "variants", "specifications",
)  # fmt: skip
# Scores of a shown amount. One that is certain beats a declared price that is not shown.
_PLAUSIBLE, _LIKELY, _CERTAIN = 0.0, 2.0, 3.5
_MOST_IMAGES = 30
_NUMBER_IN_PATH = re.compile(r"(?<!\d)\d{5,14}(?![A-Za-z\d])")
_NAMED_ID = re.compile(r"""(?i)(?:id|no|nr|sku|code|number|value)["']?\s*[:=]\s*["']?$""")


def read_product(
    document: Document, main: list[Block], metadata: Metadata, page_type: PageType
) -> Product | None:
    headings = document.declared.elements["h1"][:3]
    title = words_of(metadata.title)
    declared = declared_facts(
        document,
        title.union(words_of(document.declared.title), *(words_of(h.text()) for h in headings)),
    )
    name = next((facts.name for facts in declared if facts.name), None)
    page = PageText(
        document.tree, words_of(name) or title, urlsplit(document.source.url or "").path
    )
    buttons = buy_buttons(page)
    prices = shown_prices(page, buttons)
    shown = shown_facts(page, main)
    is_offered = bool(buttons or shown.availability or shown.sku)
    if not _is_product(declared, prices, is_offered, page_type):
        return None
    embedded = []
    if not all(any(getattr(facts, field) for facts in declared) for field in ("price", "sku")):
        embedded = state_facts(document.declared, name or shown.name or metadata.title or "")
    url = document.source.url
    priced = _price(declared, embedded, prices)
    if priced.currency and priced.source == "text":
        stated = next((facts.currency for facts in declared + embedded if facts.currency), None)
        sign = priced.currency
        priced.currency = currency_of(sign) or stated or currency_of(sign, url, metadata.language)
    pictures = [picture.url for block in main for picture in block.pictures][:1]
    lead = Facts(source="meta", images=[metadata.image] if metadata.image else [])
    rest = [replace(one, price=None, regular_price=None) for one in [*declared, shown, *embedded]]
    # The code that a buyer reads is the one that they would order by.
    everything = [
        priced,
        Facts(source="text", sku=shown.sku),
        *rest,
        lead,
        Facts(source="text", images=pictures),
    ]
    everything += [Facts(source=one.source, sku=one.other_code) for one in [*declared, shown]]
    # A script's id is the shop's code for the product only if the address shows it too.
    everything += [Facts(source="state", sku=_if_in(url, one.other_code)) for one in embedded]
    everything.append(Facts(source="text", sku=_id_in_address(document)))
    return _joined(everything, Resolver(document.base_url))


def _is_product(
    declared: list[Facts], prices: list[ShownPrice], is_offered: bool, page_type: PageType
) -> bool:
    if any(facts.price for facts in declared):
        return True
    best = max(prices, key=_score, default=None)
    score = best.score if best else -math.inf
    if page_type == "product":
        return bool(declared) or is_offered or score > _PLAUSIBLE
    # In a list, the first item's price is as near to the heading as a product's own is.
    if best and best.is_one_of_many:
        return False
    return score > (_LIKELY if declared or is_offered else _CERTAIN)


def _score(price: ShownPrice) -> float:
    return price.score


def _price(declared: list[Facts], embedded: list[Facts], prices: list[ShownPrice]) -> Facts:
    """What a buyer sees decides, since a declared price may be a former one, or lack its tax.

    For a price from the text, `currency` is the sign as it is written.
    """
    stated = [facts for facts in declared if facts.price]
    for price in prices:
        if any(price.amount == facts.price for facts in stated):
            price.score += 2.8
        elif any(facts.price in (price.amount, 100 * price.amount) for facts in embedded):
            price.score += 1.5
    best = max(prices, key=_score, default=None)
    if best and best.score < _PLAUSIBLE:
        best = None
    agreeing = next((facts for facts in stated if best and facts.price == best.amount), None)
    if agreeing or (stated and not (best and best.score > _CERTAIN)):
        facts = agreeing or stated[0]
        found = Facts(
            source=facts.source,
            price=facts.price,
            regular_price=facts.regular_price,
            currency=facts.currency,
        )
    elif best:
        found = Facts(source="text", price=best.amount)
    else:
        # With nothing shown to compare it to, a whole number might be cents.
        amounts = (facts.price for facts in embedded if facts.price and facts.price % 1)
        return Facts(source="state", price=next(amounts, None))
    if best and best.amount == found.price:
        if not found.currency and best.sign:
            found = replace(found, currency=best.sign, source="text")
        near = [one for one in prices if one.is_regular and abs(one.index - best.index) <= 8]
        higher = [one for one in near if one.amount > best.amount]
        nearest = min(higher, key=lambda one: abs(one.index - best.index), default=None)
        found.regular_price = found.regular_price or (nearest.amount if nearest else None)
    if found.regular_price and found.price and found.regular_price <= found.price:
        found.regular_price = None
    return found


def _id_in_address(document: Document) -> str | None:
    """A number in the page's address that its markup or its data calls an id."""
    html, path = document.body.html, urlsplit(document.source.url or "").path
    for code in _NUMBER_IN_PATH.findall(path)[:-4:-1]:
        starts = (match.start() for match in re.finditer(rf"{code}\b", html))
        if any(_NAMED_ID.search(html, max(0, at - 40), at) for at in islice(starts, 200)):
            return str(code)
    return None


def _if_in(url: str | None, code: str | None) -> str | None:
    return code if code and len(code) > 3 and code in (url or "") else None


def _joined(everything: list[Facts], urls: Resolver) -> Product:
    values: dict[str, Any] = {}
    sources = {}
    for field in _FIELDS:
        if facts := next((facts for facts in everything if getattr(facts, field)), None):
            values[field], sources[field] = getattr(facts, field), facts.source
    for field in values.keys() & {"price", "regular_price"}:
        values[field] = as_text(values[field])
    images = filter(None, (urls[image] for image in values.get("images", ())))
    values["images"] = list(dict.fromkeys(images))[:_MOST_IMAGES]
    values["variants"] = [
        replace(one, url=urls[one.url] or None) if one.url else one
        for one in values.get("variants", ())
    ]
    return Product(**values, sources=sources)

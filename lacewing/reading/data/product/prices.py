"""The amounts that a page shows, each scored by how likely it is to be the product's own price."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise

from lacewing.reading.data.money import Money, find_money
from lacewing.reading.data.product.text import PageText, Place


def _names(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")


_PRICE_NAME = re.compile(r"price|preis|prix|prezzo|precio|preco|prijs|cena|pris|fiyat|money")
_CURRENT_NAME = _names("sales?|special|current|final|now|new|actual|our|offer|main|reduced|selling")
_REGULAR_NAME = _names(
    "old|was|list|compare|compared|rrp|msrp|uvp|original|orig|before|previous|prev|former|crossed"
    "|retail|oldprice|listprice|wasprice"
)
_OTHER_NAME = _names(
    "shipping|delivery|installments?|instalments?|monthly|month|credit|finance|financing|klarna"
    "|afterpay|affirm|unit|per|base|save|saving|savings|saved|coupon|subtotal|excl|excluding|points"
    "|warranty|protection|deposit|fee|banner|announcement"
)
_REGULAR_BEFORE = re.compile(
    r"(?:\b(?:was|rrp|msrp|uvp|pvp|srp|statt|antes|avant|list price|compare at|originally"
    r"|original price|previous price|retail price|retail|comp\. value)|定価|原价|原價"
    r"|정가)\W{0,3}$",
    re.IGNORECASE,
)
_OTHER_BEFORE = re.compile(
    r"(?:\b(?:save|saving|savings|over|above|under|spend|orders?|shipping|delivery|postage|tax"
    r"|vat|payments? of|installments? of|as low as|sparen|versand|über|livraison|dès|économisez"
    r"|envío|ahorra|spedizione|frete|доставка|экономия|скидка)|送料|省|\d ?[x×](?: de)?|[+−]"
    r"|(?<![\w.,] )(?<![\d.,])-)(?: (?:up to|is|costs?))?[ :\n]{0,3}$",
    re.IGNORECASE,
)
_OTHER_AFTER = re.compile(
    r"\s?(?:\+|off\b|(?:/|per |a |pro |par |al |в )\s?(?:mo|mth|mes|мес|luna|week|wk|kg|[lgm]\b"
    r"|100|1 |oz|fl|lb|count|item|unit|sq)|(?:shipping|delivery|postage|versand|ex\w*\.? (?:vat"
    r"|tax)|bez dph|ht\b|netto|or more|and up))",
    re.IGNORECASE,
)
# The cents, and the separator before them, are often elements of their own.
_SPLIT_CENTS = re.compile(
    r"(?:\d\n[.,]?\n?|[.,]\n)(\d\d)(?![\d.,%])(?=\n|$| ?[^\w\s]| ?[^\W\d]{1,3}\b)"
).match
_ENDS_IN_CENTS = re.compile(r"[.,]\d\d$").search
_HAS_DIGIT = re.compile(r"\d").search
_CONTEXT = 40
_LONGEST_BARE = 24
_MOST_AMOUNTS = 300
_MOST_TEXTS_BEFORE_HEADING = 150


@dataclass
class ShownPrice:
    amount: Decimal
    sign: str
    index: int
    # Struck out, or named as the former price.
    is_regular: bool
    score: float
    # Whether its template gives many amounts, as in a list.
    is_one_of_many: bool = False


def shown_prices(page: PageText, buttons: list[int]) -> list[ShownPrice]:
    """In the page's order. `buttons` are the indexes of texts such as "Add to basket"."""
    prices = [_scored(page, *found) for found in islice(_amounts(page), _MOST_AMOUNTS)]
    counts = Counter(price.amount for price in prices if price.score > -2)
    alike = defaultdict(set)
    for price in prices:
        if not page.is_aside(price.index):
            alike[page.shape(price.index)].add(price.amount)
    for price in prices:
        price.is_one_of_many = len(alike[page.shape(price.index)]) > 2
        price.score += 0.3 * (counts[price.amount] > 1) - 0.8 * price.is_one_of_many
        price.score += 0.6 * any(0 < button - price.index < 12 for button in buttons[:2])
    # Of two prices side by side with nothing to tell them apart, the buyer pays the lower.
    for one, other in pairwise(prices):
        low, high = sorted((one, other), key=lambda price: price.amount)
        is_pair = other.index - one.index <= 3 and high.amount / 4 < low.amount < high.amount
        if is_pair and not low.is_regular and (high.is_regular or low.score > high.score - 0.7):
            low.score += 0.8
    # However near it is, only the page's data can make such an amount the product's own.
    for price in prices:
        if page.is_aside(price.index):
            price.score = min(price.score, -0.5)
    return prices


def says_regular_price(before: str) -> bool:
    """Whether the words before an amount make it a former price."""
    return bool(_REGULAR_BEFORE.search(before[-_CONTEXT:]))


def says_other_amount(before: str, after: str) -> bool:
    """Whether the words around an amount make it a saving, an instalment, postage or the like."""
    return bool(_OTHER_BEFORE.search(before[-_CONTEXT:]) or _OTHER_AFTER.match(after))


def _amounts(page: PageText) -> Iterator[tuple[Money, int, str, str]]:
    """Each with the index of its text, and what comes before and after it."""
    skip_to = max(0, (page.heading or 0) - _MOST_TEXTS_BEFORE_HEADING)
    for index, own in enumerate(page.texts):
        if index < skip_to or not _HAS_DIGIT(own):
            continue
        start, end = page.offset_of(index), page.offset_of(index + 1) - 1
        before, after = (
            page.whole[max(0, start - _CONTEXT) : start],
            page.whole[end : end + _CONTEXT],
        )
        is_short = len(own) < _LONGEST_BARE
        cents = is_short and not _ENDS_IN_CENTS(own) and _SPLIT_CENTS(own[-1] + after)
        if cents and _is_near(page, index):
            skip_to = index + 1 + cents[0].count("\n")
            own, after = f"{own.rstrip('.,')}.{cents[1]}", after[cents.end() - 1 :]
        # A sign on the line before or after is this number's only if it has no number of its own.
        previous = page.texts[index - 1] if index else ""
        lead = f"{previous} " if len(previous) <= 4 and not _HAS_DIGIT(previous) else ""
        rest, following, *_ = f"{after}\n".split("\n")
        trail = rest if _HAS_DIGIT(following[:6]) else f"{rest} {following}"
        line = lead + own + trail[:12]
        for money in find_money(line, bare=is_short):
            is_own = money.start < len(lead) + len(own) and money.amount
            if is_own and (money.sign or _is_bare_price(page, index, own)):
                ahead = before[: len(before) - len(lead)] + line[: money.start]
                yield money, index, ahead[-_CONTEXT:], (lead + own + after)[money.end :]


def _is_near(page: PageText, index: int) -> bool:
    """Whether the next text is in the same small element."""
    around = {id(place) for place in page.place(index).lineage(2)}
    following = page.place(index + 1)
    return following.tag not in ("li", "td", "option", "a", "button", "label") and any(
        id(place) in around for place in following.lineage(2)
    )


def _is_bare_price(page: PageText, index: int, text: str) -> bool:
    """A style sheet or an image may supply the currency."""
    is_number = not re.search(r"[^\d\s.,'’:–-]", text)
    return is_number and any(_PRICE_NAME.search(one.names) for one in page.place(index).lineage(2))


def _scored(page: PageText, money: Money, index: int, before: str, after: str) -> ShownPrice:
    place = page.place(index)
    around = list(place.lineage(4))
    is_regular = place.is_struck or says_regular_price(before) or _is_named_regular(around)
    is_other = says_other_amount(before, after)
    evidence = {
        2.0: any(_PRICE_NAME.search(one.names) for one in around),
        0.5: any(_CURRENT_NAME.search(one.names) for one in around[:3]),
        0.4: any(one.tag in ("strong", "b", "ins", "h2", "h3") for one in around[:2]),
        -0.7: not money.sign,
        -0.9: len(page.texts[index]) > money.end - money.start + 12 and place.tag != "h1",
        -1.5: len(page.texts[index]) > 60 and place.tag != "h1",
        -1.4: any(_OTHER_NAME.search(one.names) for one in around[:3]),
        -1.2: bool(_OTHER_NAME.search(place.names)),
        -1.8: page.is_hidden(index) or place.tag == "option",
        -2.5: is_other,
        -3.5: page.is_aside(index),
        -3.0: is_regular,
    }
    score = 3 - 0.8 * math.log1p(page.distance(index) / 3)
    score += sum(weight for weight, holds in evidence.items() if holds)
    return ShownPrice(money.amount, money.sign, index, is_regular and not is_other, score)


def _is_named_regular(around: list[Place]) -> bool:
    """The innermost name decides, since a wrapper may be named for both of its prices."""
    for place in around[:3]:
        is_current, is_regular = (
            _CURRENT_NAME.search(place.names),
            _REGULAR_NAME.search(place.names),
        )
        if is_current or is_regular:
            return (
                bool(is_regular)
                and (place is around[0] or "price" in place.names)
                and not re.search(r"\b(?:has|with|no)[-_]", place.names)
            )
    return False

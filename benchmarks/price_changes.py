"""How often a changed price is reported: the product's own, and another product's.

python -m benchmarks.price_changes FOLDER [--wrong]    FOLDER has truth.jsonl.gz and its pages

Only text is edited, and never a page's structured data or scripts. The product's price is each
number that equals its label. Another product's is an amount on one of several cards, each with a
price and a picture that links to another page. Up to three are tried on a page,
and one report counts against it.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from benchmarks.false_alarms import snapshot
from benchmarks.measuring import print_table
from lacewing.changes import compare
from lacewing.problems import Problem
from lacewing.reading.data.money import Money, find_money

_NOT_SHOWN = ("script", "style", "noscript", "template", "title", "textarea")
_CARD_DEPTH, _CARD_CHARACTERS = 8, 400


def amounts(tree: LexborHTMLParser) -> Iterator[tuple[LexborNode, Money]]:
    for node in list(tree.body.traverse(include_text=True)) if tree.body else ():
        if node.is_text_node and node.parent and node.parent.tag not in _NOT_SHOWN:
            yield from ((node, money) for money in find_money(node.text_content or "", bare=True))


def raise_amount(node: LexborNode, money: Money) -> None:
    text = node.text_content or ""
    digit = re.compile(r"\d").search(text, money.start)
    assert digit
    node.replace_with(f"{text[: digit.start()]}{int(digit[0]) % 9 + 1}{text[digit.end() :]}")


def with_own_price(html: str, prices: list[Decimal]) -> str | None:
    tree = LexborHTMLParser(html)
    found = list(amounts(tree))
    own = [pair for pair in found if pair[1].amount in prices]
    # The cents may be an element of their own.
    own = own or [pair for pair in found if pair[1].amount in map(int, prices)]
    for node, money in {node.mem_id: (node, money) for node, money in own}.values():
        raise_amount(node, money)
    return tree.html if own else None


def is_card(element: LexborNode, url: str) -> bool:
    text = element.text(separator=" ", strip=True)
    targets = (urljoin(url, link.attrs.get("href") or "") for link in element.css("a:has(img)"))
    leads_away = any(
        one.startswith("http") and urlsplit(one).path != urlsplit(url).path for one in targets
    )
    return leads_away and len(text) <= _CARD_CHARACTERS and any(find_money(text))


def is_on_card(node: LexborNode, url: str) -> bool:
    above = node.parent
    for _ in range(_CARD_DEPTH):
        if not (above and above.parent) or above.css_first("h1"):
            return False
        if is_card(above, url) and sum(is_card(one, url) for one in above.parent.iter()) > 1:
            return True
        above = above.parent
    return False


def with_other_prices(html: str, url: str, prices: list[Decimal]) -> Iterator[str]:
    def others(tree: LexborHTMLParser) -> list[tuple[LexborNode, Money]]:
        return [
            (node, money)
            for node, money in amounts(tree)
            if money.sign and money.amount not in (0, *prices) and is_on_card(node, url)
        ]

    count = len(others(LexborHTMLParser(html)))
    for number in sorted({0, count // 2, count - 1}) if count else ():
        tree = LexborHTMLParser(html)
        raise_amount(*others(tree)[number])
        yield tree.html or ""


def trials(html: str, url: str, prices: list[Decimal]) -> Iterator[tuple[str, bool, bool]]:
    """Each trial's name, whether a change was reported, and whether one should be."""
    before = snapshot(html, url)
    if edited := with_own_price(html, prices):
        change = compare(before, snapshot(edited, url))
        yield "Its own price is reported", bool(change), True
        yield "With `fields.price`", bool(change and "price" in (change.fields or ())), True
    edits = with_other_prices(html, url, prices)
    if changes := [compare(before, snapshot(one, url)) for one in edits]:
        yield "Another product's price is reported", any(changes), False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--wrong", action="store_true", help="first list each wrong result")
    arguments = parser.parse_args()
    tried, reported = Counter[str](), Counter[str]()
    for line in gzip.decompress((arguments.folder / "truth.jsonl.gz").read_bytes()).splitlines():
        row = json.loads(line)
        body = gzip.decompress((arguments.folder / row["file"]).read_bytes())
        html, prices = LexborHTMLParser(body.decode(errors="replace")).html, row["price"]
        try:
            for trial, found, wanted in trials(html or "", row["url"], list(map(Decimal, prices))):
                tried[trial] += 1
                reported[trial] += found
                if arguments.wrong and found != wanted:
                    print(row["file"], trial, found)
        except Problem as problem:
            print(row["file"], "cannot be read:", problem)
    rows = [[name, f"{reported[name]} of {tried[name]}"] for name in tried]
    print_table(["Trial", "Pages"], rows)


if __name__ == "__main__":
    main()

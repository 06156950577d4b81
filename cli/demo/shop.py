"""The shop's products, and the pages that list them."""

import json
import math
from dataclasses import dataclass
from html import escape
from itertools import product
from urllib.parse import parse_qs, urlsplit

PAGE_SIZE = 10
ROBOTS = "User-agent: *\nDisallow: /basket\n"


@dataclass
class Ware:
    number: int
    material: str
    kind: str
    price: str

    @property
    def name(self) -> str:
        return f"{self.material} {self.kind}"

    @property
    def path(self) -> str:
        return "/products/" + self.name.lower().replace(" ", "-")


MATERIALS = ("Copper", "Bamboo", "Steel", "Clay")
KINDS = ("planter", "watering can", "trellis", "seed tray", "bird feeder", "plant label")
WARES = [
    Ware(number, material, kind, f"{6.5 + 1.75 * number:.2f}")
    for number, (material, kind) in enumerate(product(MATERIALS, KINDS), 1)
]
PAGES = math.ceil(len(WARES) / PAGE_SIZE)


def layout(title: str, main: str, head: str = "") -> str:
    return f"""<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{escape(title)} | Example shop</title>{head}</head>
<body>
<nav><a href="/products">All products</a></nav>
<main>
<h1>{escape(title)}</h1>
{main}
</main>
</body>
</html>
"""


def list_page(number: int) -> str:
    cards = "".join(
        f'<li class="card"><a href="{ware.path}"><h2>{ware.name}</h2></a>'
        f' <span class="price">€{ware.price}</span></li>\n'
        for ware in WARES[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    )
    more = f' <a rel="next" href="/products?page={number + 1}">Next</a>' if number < PAGES else ""
    return layout(
        "All products",
        f'<p class="count">{len(WARES)} products</p>\n<ul>\n{cards}</ul>\n'
        f'<p>Page {number} of <span class="pages">{PAGES}</span>{more}</p>',
    )


def product_page(ware: Ware) -> str:
    stock = "OutOfStock" if ware.number % 7 == 0 else "InStock"
    declared = {
        "@context": "https://schema.org",
        "@type": "Product",
        "name": ware.name,
        "url": ware.path,
        "sku": f"GARDEN-{ware.number:03}",
        "brand": {"@type": "Brand", "name": "Example"},
        "offers": {
            "@type": "Offer",
            "price": ware.price,
            "priceCurrency": "EUR",
            "availability": f"https://schema.org/{stock}",
        },
    }
    return layout(
        ware.name,
        f'<p class="price">€{ware.price}</p>\n<div class="description"><p>A {ware.kind} of'
        f" <b>{ware.material.lower()}</b>, made to stay outdoors all year.</p></div>",
        f'\n<script type="application/ld+json">{json.dumps(declared)}</script>\n',
    )


def page_at(target: str) -> str | None:
    url = urlsplit(target)
    if url.path in ("/", "/products"):
        number = parse_qs(url.query).get("page", ["1"])[0]
        return list_page(int(number)) if number in map(str, range(1, PAGES + 1)) else None
    ware = ware_at(url.path)
    return product_page(ware) if ware else None


def ware_at(path: str) -> Ware | None:
    return next((ware for ware in WARES if ware.path == path), None)

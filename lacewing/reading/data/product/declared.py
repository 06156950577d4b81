"""The product that a page declares, in JSON-LD, microdata or `<meta>` tags."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from urllib.parse import urlsplit

from lacewing.product import Availability, Rating, Variant
from lacewing.reading.blocks import Document
from lacewing.reading.data.microdata import read_microdata
from lacewing.reading.data.money import as_text, currency_of, declared_amount
from lacewing.reading.data.product.facts import (
    Facts,
    availability_of,
    code_of,
    gtin_of,
    overlap,
    words_of,
)
from lacewing.reading.metadata.declared import Declared, Item, as_list, text_of, types_of

_PRODUCTS = frozenset(
    {
        "product",
        "productgroup",
        "productmodel",
        "individualproduct",
        "someproducts",
        "vehicle",
        "car",
    }
)
# These are products where they are offered at a price.
_OFFERED = frozenset({"book", "videogame", "musicalbum", "movie", "event", "musicevent", "course"})
_REGULAR_PRICES = ("ListPrice", "StrikethroughPrice", "MSRP", "SRP")
_GTINS = ("gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn")
_OF_OTHERS = ("isRelatedTo", "isSimilarTo", "itemListElement", "item", "hasVariant")
_MOST_VARIANTS = 1000


def declared_facts(document: Document, title: frozenset[str]) -> list[Facts]:
    """`title` is the words of the page's titles, which tell its product from a neighbour."""
    declared, url = document.declared, document.source.url or ""
    *microdata, loose = read_microdata(document.tree)
    found = []
    for source, items in (("json-ld", declared.json_ld), ("microdata", microdata)):
        own = _own_products(items, title)
        # Some templates close the product's element before its offer.
        offers = [item for item in items if "Offer" in types_of(item)]
        if len(offers) == 1 and len(own) == 1 and not own[0].get("offers"):
            own = [own[0] | {"offers": offers}]
        found += [_facts(source, item, declared, url) for item in own]
    if tags := _from_meta(declared):
        found.append(tags)
    if len(loose.get("price", ())) == 1 and found:
        found.append(_facts("microdata", loose | {"name": None}, declared, url))
    return found


def _own_products(items: list[Item], title: frozenset[str]) -> list[Item]:
    others = {id(one) for item in items for key in _OF_OTHERS for one in as_list(item.get(key))}
    products = [item for item in items if id(item) not in others and _is_product(item)]
    names = [words_of(_text(item, "name")) for item in products]
    if len(set(names)) <= 1 and not any(name and title and not name & title for name in names[1:]):
        return products[:3]
    fits = [overlap(name, title) + overlap(title, name) / 4 for name in names]
    best = max(fits)
    own = {name for name, fit in zip(names, fits, strict=True) if fit == best}
    if best < 0.8 or len(own) > 1:
        return []
    return [item for item, name in zip(products, names, strict=True) if name in own][:3]


def _is_product(item: Item) -> bool:
    types = {name.rpartition(":")[2].lower() for name in types_of(item)}
    return bool(types & _PRODUCTS or (types & _OFFERED and item.get("offers")))


def _facts(source: str, item: Item, declared: Declared, url: str) -> Facts:
    own = _offer_facts(source, item)
    offers = list(_offers(item, declared))
    options = [(offer, _offer_facts(source, offer)) for offer in offers]
    for variant in _items(item, "hasVariant", declared)[:_MOST_VARIANTS]:
        offer = variant | next(_offers(variant, declared), {})
        options.append((offer, _offer_facts(source, offer)))
    priced = [(offer, facts) for offer, facts in options if facts.price]
    distinct = {(facts.sku, facts.name): (offer, facts) for offer, facts in priced}
    distinct.pop((None, None), None)
    chosen = _chosen(priced or options, own.sku, url) or own
    is_one = len(distinct) <= 1 or _is_named_by(url, chosen.sku)
    states = [facts.availability for _, facts in options if facts.availability]
    # Of a product in several sizes, any that can be bought makes it available.
    any_in_stock: Availability | None = "InStock" if "InStock" in states and not is_one else None
    return replace(
        chosen,
        name=own.name,
        availability=any_in_stock
        or chosen.availability
        or own.availability
        or next(iter(states), None),
        sku=own.sku or (chosen.sku if is_one else None),
        gtin=own.gtin or (chosen.gtin if is_one else None),
        other_code=code_of(_text(item, "productID", "productId", "productGroupID", "mpn")),
        brand=next(iter(declared.names_in(item.get("brand") or item.get("manufacturer"))), None),
        images=[image for one in as_list(item.get("image")) if (image := _image(one, declared))],
        rating=_rating(next(iter(_items(item, "aggregateRating", declared)), {})),
        variants=[_variant(*pair) for pair in distinct.values()] if len(distinct) > 1 else [],
        specifications={
            name: value
            for one in _items(item, "additionalProperty", declared)
            if (name := _text(one, "name")) and (value := _text(one, "value"))
        },
    )


def _offers(item: Item, declared: Declared) -> Iterator[Item]:
    for offer in _items(item, "offers", declared)[:_MOST_VARIANTS]:
        inner = _items(offer, "offers", declared)[:_MOST_VARIANTS]
        shared = {"priceCurrency": offer.get("priceCurrency")}
        for one in (
            [shared | one for one in inner] if any("price" in one for one in inner) else [offer]
        ):
            yield next(iter(_items(one, "itemOffered", declared)), {}) | one


def _chosen(options: list[tuple[Item, Facts]], sku: str | None, url: str) -> Facts | None:
    """The variant that the URL or the product names, or else the first that can be bought."""
    query = urlsplit(url).query

    def rank(option: tuple[Item, Facts]) -> tuple[bool, bool, bool]:
        offer, facts = option
        has_query = bool(query) and (_text(offer, "url") or "").endswith(f"?{query}")
        is_named = has_query or _is_named_by(url, facts.sku)
        return is_named, bool(sku) and facts.sku == sku, facts.availability != "OutOfStock"

    return max(options, key=rank)[1] if options else None


def _is_named_by(url: str, sku: str | None) -> bool:
    return bool(sku) and len(sku or "") > 3 and (sku or "").lower() in url.lower()


def _offer_facts(source: str, offer: Item) -> Facts:
    prices = [one for one in as_list(offer.get("priceSpecification")) if isinstance(one, dict)]
    regular = [one for one in prices if (_text(one, "priceType") or "").endswith(_REGULAR_PRICES)]
    asked = [offer, *(one for one in prices if one not in regular and "billingDuration" not in one)]
    return Facts(
        source=source,
        name=_text(offer, "name"),
        price=next(filter(None, (_number(one, "price", "lowPrice") for one in asked)), None),
        regular_price=_number(regular[0], "price") if regular else None,
        currency=currency_of(
            next(filter(None, (_text(one, "priceCurrency") for one in asked)), "")
        ),
        availability=availability_of(_text(offer, "availability")),
        sku=code_of(_text(offer, "sku")),
        gtin=next(filter(None, (gtin_of(_text(offer, name)) for name in _GTINS)), None),
    )


def _variant(offer: Item, facts: Facts) -> Variant:
    return Variant(
        name=facts.name
        or " / ".join(filter(None, (_text(offer, "color"), _text(offer, "size"))))
        or None,
        sku=facts.sku,
        gtin=facts.gtin,
        price=as_text(facts.price) if facts.price else None,
        availability=facts.availability,
        url=_text(offer, "url"),
    )


def _rating(item: Item) -> Rating | None:
    if not (value := _number(item, "ratingValue")):
        return None
    best, count = _number(item, "bestRating"), _number(item, "ratingCount", "reviewCount")
    return Rating(
        value=float(value), best=float(best) if best else None, count=int(count) if count else None
    )


def _from_meta(declared: Declared) -> Facts | None:
    def tag(name: str) -> str | None:
        return declared.first_meta(f"product:{name}", f"og:{name}", f"og:product:{name}")

    price, sale = (declared_amount(tag(name)) for name in ("price:amount", "sale_price:amount"))
    if not (price or "product" in declared.meta.get("og:type", "").lower().split(".")[-1:]):
        return None
    regular = declared_amount(tag("original_price:amount") or tag("price:standard_amount"))
    return Facts(
        source="meta",
        price=sale or price or None,
        regular_price=price if sale else regular,
        currency=currency_of(tag("price:currency") or ""),
        availability=availability_of(tag("availability")),
        other_code=code_of(tag("retailer_item_id") or tag("retailer_part_no")),
        gtin=gtin_of(tag("ean") or tag("upc") or tag("isbn")),
        brand=tag("brand"),
    )


def _items(item: Item, name: str, declared: Declared) -> list[Item]:
    given = [one for one in as_list(item.get(name)) if isinstance(one, dict)]
    return [declared.item_with_id(one.get("@id")) or one if len(one) == 1 else one for one in given]


def _image(value: object, declared: Declared) -> str | None:
    if isinstance(value, dict):
        return _text(declared.item_with_id(value.get("@id")) | value, "contentUrl", "url")
    return text_of(value)


def _text(item: Item, *names: str) -> str | None:
    for name in names:
        value = next(iter(as_list(item.get(name))), None)
        if text := text_of(str(value) if type(value) in (int, float) else value):
            return text
    return None


def _number(item: Item, *names: str) -> Decimal | None:
    values = (value for name in names for value in as_list(item.get(name)))
    return next(filter(None, map(declared_amount, values)), None)

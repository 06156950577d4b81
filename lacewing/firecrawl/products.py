"""The format `product`, where Firecrawl keeps every price and stock in a variant."""

from collections.abc import Mapping
from typing import Any

from lacewing.decoding import without_nulls
from lacewing.product import IN_STOCK


def product_profile(page: Mapping[str, Any]) -> dict[str, Any] | None:
    if not (product := page.get("product")):
        return None
    return without_nulls(
        title=product["name"] or page["metadata"]["title"] or "",
        brand=product["brand"],
        url=page["url"] or "",
        description=page["metadata"]["description"],
        variants=[_variant(offer, product) for offer in product["variants"] or [product]],
        rating=product["rating"],
        specifications=product["specifications"] or None,
    )


def stock_warnings(page: Mapping[str, Any]) -> list[str]:
    product = page.get("product")
    if not product or product["availability"]:
        return []
    if all(offer["availability"] for offer in product["variants"] or [product]):
        return []
    return ["Where the page does not give the stock, `inStock` is false and `text` is Unknown."]


def _variant(offer: Mapping[str, Any], product: Mapping[str, Any]) -> dict[str, Any]:
    price, currency = offer["price"] or product["price"], product["currency"]
    former = product["regular_price"] if price == product["price"] else None
    availability = offer["availability"] or product["availability"]
    return without_nulls(
        title=offer["name"],
        sku=offer["sku"],
        gtin=offer["gtin"],
        price=price and _price(price, currency),
        sale=former and {"originalPrice": _price(former, currency)},
        # The SDKs have no value for "not known".
        availability={"inStock": availability in IN_STOCK, "text": availability or "Unknown"},
        images=[{"url": url} for url in product["images"]],
    )


def _price(amount: str, currency: str | None) -> dict[str, Any]:
    formatted = f"{amount} {currency}" if currency else amount
    return without_nulls(amount=float(amount), currency=currency, formatted=formatted)

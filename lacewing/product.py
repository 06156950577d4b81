"""The format `product`: what a page offers for sale. What the page does not say is None."""

from dataclasses import dataclass, field
from typing import Literal

Availability = Literal[
    "InStock", "OutOfStock", "SoldOut", "Discontinued", "PreOrder", "PreSale", "BackOrder",
    "LimitedAvailability", "InStoreOnly", "OnlineOnly", "MadeToOrder", "Reserved",
]  # fmt: skip
IN_STOCK = ("InStock", "LimitedAvailability", "OnlineOnly", "InStoreOnly", "MadeToOrder")


@dataclass(frozen=True, kw_only=True)
class Rating:
    value: float
    best: float | None = None
    count: int | None = None


@dataclass(frozen=True, kw_only=True)
class Variant:
    name: str | None = None
    sku: str | None = None
    gtin: str | None = None
    price: str | None = None
    availability: Availability | None = None
    url: str | None = None


@dataclass(frozen=True, kw_only=True)
class Product:
    """Prices are decimal text, such as "1299.00". `currency` is an ISO 4217 code."""

    name: str | None = None
    price: str | None = None
    # Only if it is higher than `price`.
    regular_price: str | None = None
    currency: str | None = None
    availability: Availability | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    images: list[str] = field(default_factory=list)
    rating: Rating | None = None
    variants: list[Variant] = field(default_factory=list)
    specifications: dict[str, str] = field(default_factory=dict)
    # Where each field was found: in "json-ld", "microdata", "meta", "state" or "text".
    sources: dict[str, str] = field(default_factory=dict)

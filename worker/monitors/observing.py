"""What a monitor's conditions read of a page."""

from collections.abc import Mapping
from typing import Any

from worker.monitors.conditions import Observed

_PRODUCT_FIELDS = ("price", "regular_price", "currency", "availability")


def observe(page: Mapping[str, Any], text: str | None = None) -> Observed:
    """Of a page's JSON. `text` is what is watched, if that is known."""
    fields = page.get("extracted")
    if fields is None:
        product = page.get("product") or {}
        fields = {name: product.get(name) for name in _PRODUCT_FIELDS}
        fields["variants"] = [
            {name: variant.get(name) for name in ("name", "sku", "price", "availability")}
            for variant in product.get("variants", ())
        ]
    text = text or page.get("markdown") or page.get("text") or ""
    return Observed(page["url"], (page.get("metadata") or {}).get("title"), text, fields)

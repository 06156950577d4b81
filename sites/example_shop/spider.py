from typing import Annotated

from pydantic import Field

from sites.authoring import (
    ListItem,
    Paging,
    Product,
    RateLimit,
    Site,
    Url,
    WebPage,
    resource,
)


class PricedItem(ListItem):
    price: float | None
    price_currency: str = "EUR"


ProductList = Annotated[list[PricedItem], Field(title="ProductList")]


def paging(page: WebPage) -> Paging:
    return Paging(page.link("a[rel=next]"), page.number(".pages"), page.number(".count"))


class ExampleShop(Site):
    """The shop that `lacewing demo` serves. To reach it, start the server with
    `LACEWING_SITE_ORIGINS=shop.example=http://127.0.0.1:8100` and
    `LACEWING_ALLOW_NETWORKS=127.0.0.1/32`.
    """

    domain = "shop.example"
    title = "Example shop"
    rate_limit = RateLimit(requests_per_second=20, max_concurrent=4)

    @resource("/products/{slug}", ttl="10m", max_ttl="1d")
    def product(self, page: WebPage) -> Product:
        return page.declared(Product, description=page.markdown(".description"))

    @resource(Url("/products", paging=paging), ttl="10m", max_ttl="1d")
    def products(self, page: WebPage) -> ProductList:
        return [
            PricedItem(name=card.text("h2"), url=card.link("a"), price=card.number(".price"))
            for card in page.each(".card")
        ]

import re
import time

from sites.authoring import (
    ItemList,
    ListItem,
    Locales,
    Paging,
    RateLimit,
    Site,
    Url,
    WebPage,
    resource,
)

from .schemas import Basket, Fruit

BASKET = Url("/baskets/{id}", paging=lambda page: Paging(page.link(".next"), total_items=5))


class Orchard(Site):
    domain = "orchard.example"
    title = "The orchard"
    version = "2.1.0"
    rate_limit = RateLimit(requests_per_second=1000, max_concurrent=32)
    locales = Locales.by_path({"en": "", "de": "de"})

    @resource("/fruit/{id}", ttl="1h", min_ttl="10m")
    def fruit(self, page: WebPage) -> Fruit:
        return Fruit(name=page.text("h1"), weight=page.number(".weight"))

    @resource("/berries/{id}", ttl="1h", min_ttl=0)
    def berry(self, page: WebPage) -> Fruit:
        return self.fruit(page)

    @resource("/windfalls/{id}", ttl=0, max_ttl=0)
    def windfall(self, page: WebPage) -> Fruit:
        return self.fruit(page)

    @resource("/quinces/{id}")
    def quince(self, page: WebPage) -> Fruit:
        return self.fruit(page)

    @resource("/brambles/{id}")
    def bramble(self, page: WebPage) -> Fruit:
        if page.text("h1") == "Endless":
            re.fullmatch("(a+)+b", "a" * 100)
        if page.text("h1") == "Dormant":
            time.sleep(100)
        return self.fruit(page)

    @resource(BASKET)
    def basket(self, page: WebPage) -> Basket:
        return Basket(label=page.text("h1"))

    @resource(BASKET)
    def item_list(self, page: WebPage) -> ItemList:
        return [ListItem(name=link.text(), url=link.link()) for link in page.each("li a")]

"""The last item pipeline, which hands each item to its request's sender and counts it.

The signal `item_scraped` could do both, but Scrapy starts a task for each of its receivers. That
costs more than all the rest of an item's way.
"""

from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats

from crawler.callbacks import current_output


class OutputPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        if core := crawler.get_extension(CoreStats):
            crawler.signals.disconnect(core.item_scraped, signals.item_scraped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        self._stats.inc_value("item_scraped_count")
        if output := current_output.get():
            output.items.append(item)
        return item

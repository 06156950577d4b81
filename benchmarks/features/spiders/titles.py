"""An ordinary Scrapy spider, for the benchmark's server to run."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

import scrapy
from scrapy.http import Response


class Titles(scrapy.Spider):
    name = "titles"
    url: str

    async def start(self) -> AsyncIterator[scrapy.Request]:
        yield scrapy.Request(self.url)

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        yield {"title": response.css("title::text").get()}
        yield from response.follow_all(response.css("a::attr(href)").getall())

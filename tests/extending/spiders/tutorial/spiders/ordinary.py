import os
import signal
from datetime import datetime
from typing import ClassVar

import scrapy
from scrapy.exceptions import CloseSpider
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider

from ..items import Heading


class Headings(scrapy.Spider):
    """Each page's heading."""

    name = "headings"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        if "/raise" in response.url:
            raise KeyError("price")
        if "/close" in response.url:
            raise CloseSpider(response.url.partition("?")[2] or "enough")
        if "/die" in response.url:
            os.kill(os.getpid(), signal.SIGKILL)
        yield Heading(response.css("h1::text").get(), datetime.now())
        yield {"the same": "on every page"}
        yield from response.follow_all(css="nav a")


class Rules(CrawlSpider):
    name = "rules"
    allowed_domains = ("127.0.0.1",)
    rules = (Rule(LinkExtractor(), callback="page", follow=True),)
    custom_settings: ClassVar = {
        "ROBOTSTXT_OBEY": False,
        "DOWNLOADER": "scrapy.core.downloader.Downloader",
    }

    def page(self, response):
        return {"url": response.url}


class Listed(SitemapSpider):
    name = "listed"

    def __init__(self, sitemap):
        self.sitemap_urls = [sitemap]
        super().__init__()

    def parse(self, response):
        yield {"url": response.url, "pid": os.getpid()}

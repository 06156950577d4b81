import os
import signal
from pathlib import Path
from typing import ClassVar

import scrapy


class Scripted(scrapy.Spider):
    """Sends the `requests` that it is given. One that has `then` sends copies of itself."""

    name = "scripted"
    handle_httpstatus_list = (303,)
    custom_settings: ClassVar = {
        "JOBDIR": os.environ.get("RUN_JOBDIR"),
        "HTTPCACHE_ENABLED": "RUN_CACHE" in os.environ,
        "HTTPCACHE_DIR": os.environ.get("RUN_CACHE", "unused"),
    }

    async def start(self):
        for given in self.requests:
            yield scrapy.Request(**given, errback=self.failed)

    def parse(self, response, then=()):
        yield {"status": response.status, "text": response.text, "own": response.meta.get("fetch")}
        for changes in then:
            yield response.request.replace(cb_kwargs={}, **changes)

    def failed(self, failure):
        yield {"failed": failure.request.url}


class Readings(scrapy.Spider):
    """Its items differ only in a time. Its first start dies, and its second goes backwards."""

    name = "readings"

    async def start(self):
        self.is_again = Path(self.marker).exists()
        Path(self.marker).touch()
        self.urls = self.urls[::-1] if self.is_again else self.urls
        yield scrapy.Request(self.urls[0])

    def parse(self, response):
        if response.url != self.urls[0] and not self.is_again:
            os.kill(os.getpid(), signal.SIGKILL)
        yield {"at": response.text}
        yield scrapy.Request(self.urls[1])


class Outdated(scrapy.Spider):
    name = "outdated"

    def start_requests(self):
        yield scrapy.Request(self.url)

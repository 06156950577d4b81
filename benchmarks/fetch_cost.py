"""CPU time per request of Lacewing's downloader, beside Scrapy's two stock set-ups.

python benchmarks/fetch_cost.py http://127.0.0.1:8080/index.html

For an https URL with a private authority, set SSL_CERT_FILE.
"""

import asyncio
import subprocess
import sys
import time

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess

AT_ONCE = 16
ROUNDS = 150
STOCK = {
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    "CONCURRENT_REQUESTS_PER_DOMAIN": AT_ONCE,
    "LOG_LEVEL": "ERROR",
    "REMOTE_CONTROL_ENABLED": False,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "TELNETCONSOLE_ENABLED": False,
}


async def measure(name, get):
    async def repeat():
        for _ in range(ROUNDS):
            await get()

    await get()
    started = time.process_time()
    await asyncio.gather(*(repeat() for _ in range(AT_ONCE)))
    print(f"{name:16}{(time.process_time() - started) / ROUNDS / AT_ONCE * 1000:.2f} ms")


def stock(name, url, use_reactor):
    class Measuring(Spider):
        async def start(self):
            await measure(name, lambda: self.crawler.engine.download_async(Request(url)))
            yield {}

    process = AsyncCrawlerProcess({**STOCK, "TWISTED_REACTOR_ENABLED": use_reactor})
    process.crawl(Measuring, name=name)
    process.start()


def lacewing(name, url, with_callback):
    from crawler.fetching.state import FETCH, Fetch
    from crawler.resources import Resources
    from crawler.running import open_spider, run
    from crawler.spiders.page import PageSpider
    from lacewing.settings import FetchSettings

    def get(spider):
        if with_callback:
            return spider.scraper.fetch(url, Fetch(timeout=60))
        return spider.crawler.engine.download_async(Request(url, meta={FETCH: Fetch(timeout=60)}))

    async def main():
        settings = FetchSettings(host_rps=0, host_concurrency=AT_ONCE)
        async with open_spider(PageSpider, Resources(settings)) as spider:
            spider.allow_typed_host(url)
            await measure(name, lambda: get(spider))

    run(main())


SET_UPS = {
    "scrapy-twisted": lambda name, url: stock(name, url, use_reactor=True),
    "scrapy-aiohttp": lambda name, url: stock(name, url, use_reactor=False),
    "lacewing": lambda name, url: lacewing(name, url, with_callback=False),
    # Unlike the others, this also passes the scheduler, the spider middlewares and a callback.
    "lacewing-engine": lambda name, url: lacewing(name, url, with_callback=True),
}

if __name__ == "__main__":
    url, *chosen = sys.argv[1:]
    if chosen:
        SET_UPS[chosen[0]](chosen[0], url)
    else:
        # A process can have a reactor only once.
        for name in SET_UPS:
            subprocess.run([sys.executable, __file__, url, name], check=True)

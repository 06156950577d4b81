"""Read slow_web.py's list with one peer, to Markdown, and print a JSON line of figures.

    peer_batch.py crawlberg|scrapy_trafilatura URL_FILE

Each peer is set up for a broad crawl: 256 requests at once, with no browser.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

CONCURRENCY = 256


def crawlberg(urls: list[str]) -> int:
    from crawlberg import BrowserConfig, CrawlConfig, SsrfPolicy, batch_scrape, create_engine

    config = CrawlConfig(
        max_concurrent=CONCURRENCY,
        rate_limit_ms=0,
        respect_robots_txt=True,
        download_documents=False,
        browser=BrowserConfig(mode="never"),
        ssrf=SsrfPolicy(deny_private=False),
    )

    async def main() -> int:
        batch = await batch_scrape(create_engine(config), urls)
        return sum(bool(one.result and one.result.markdown) for one in batch.results)

    return asyncio.run(main())


def scrapy_trafilatura(urls: list[str]) -> int:
    import scrapy
    from scrapy.crawler import CrawlerProcess
    from trafilatura import extract

    pages = []

    class Listed(scrapy.Spider):
        name = "listed"
        start_urls = urls

        def parse(self, response):
            pages.append(bool(extract(response.text, output_format="markdown")))

    process = CrawlerProcess(
        {
            "LOG_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
            "ROBOTSTXT_OBEY": True,
            "CONCURRENT_REQUESTS": CONCURRENCY,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
        }
    )
    process.crawl(Listed)
    process.start()
    return sum(pages)


def main() -> None:
    peer, urls = sys.argv[1], Path(sys.argv[2]).read_text().split()
    if not all(url.startswith("http://127.0.1.") for url in urls):
        sys.exit("peer_batch.py reads slow_web.py's hosts only")
    wall, cpu = time.perf_counter(), time.process_time()
    pages = {"crawlberg": crawlberg, "scrapy_trafilatura": scrapy_trafilatura}[peer](urls)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    rate, cost = round(pages / wall, 1), round(1000 * cpu / max(pages, 1), 2)
    print(json.dumps({"peer": peer, "pages": pages, "pages_per_s": rate, "cpu_ms_per_page": cost}))


if __name__ == "__main__":
    main()

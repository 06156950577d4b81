"""Crawl one loopback site with one peer, to Markdown, and print a JSON line of figures.

    peer_crawl.py PEER http://127.0.0.1:PORT/index.html [LIMIT]

Each peer runs as its own docs set it up, over plain HTTP, 16 requests at a time.
The clock starts after the imports. Install the peers from peers.txt in a venv of their own.
"""

import asyncio
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from urllib.parse import urlsplit

CONCURRENCY = 16
Sink = Callable[[str], None]
Run = Callable[[], None]


def scrapy_with(convert: Callable[[str], str], url: str, limit: int, sink: Sink) -> Run:
    import scrapy
    from scrapy.crawler import CrawlerProcess
    from scrapy.linkextractors import LinkExtractor

    links = LinkExtractor(allow_domains=[urlsplit(url).netloc], deny=[r"\.(txt|py)$"])

    class Site(scrapy.Spider):
        name = "site"
        start_urls = (url,)

        def parse(self, response):
            if isinstance(response, scrapy.http.HtmlResponse):
                sink(convert(response.text))
                yield from response.follow_all(links.extract_links(response))

    process = CrawlerProcess(
        {
            "LOG_LEVEL": "ERROR",
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
            "CLOSESPIDER_PAGECOUNT": limit,
            "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY,
        }
    )
    process.crawl(Site)
    return process.start


def scrapy_links_only(url: str, limit: int, sink: Sink) -> Run:
    return scrapy_with(lambda html: "", url, limit, sink)


def scrapy_trafilatura(url: str, limit: int, sink: Sink) -> Run:
    from trafilatura import extract

    return scrapy_with(lambda html: extract(html, output_format="markdown") or "", url, limit, sink)


def crawlee(url: str, limit: int, sink: Sink) -> Run:
    from crawlee import ConcurrencySettings
    from crawlee.crawlers import ParselCrawler
    from crawlee.storage_clients import MemoryStorageClient
    from html_to_markdown import convert

    async def main() -> None:
        crawler = ParselCrawler(
            max_requests_per_crawl=limit,
            storage_client=MemoryStorageClient(),
            configure_logging=False,
            concurrency_settings=ConcurrencySettings(
                min_concurrency=CONCURRENCY,
                desired_concurrency=CONCURRENCY,
                max_concurrency=CONCURRENCY,
            ),
        )

        @crawler.router.default_handler
        async def page(context) -> None:
            if "html" in context.http_response.headers.get("content-type", ""):
                html = (await context.http_response.read()).decode(errors="replace")
                sink(convert(html).content or "")
                await context.enqueue_links(strategy="same-origin")

        await crawler.run([url])

    return lambda: asyncio.run(main())


def crawl4ai(url: str, limit: int, sink: Sink) -> Run:
    os.environ["CRAWL4_AI_BASE_DIRECTORY"] = tempfile.mkdtemp()
    os.environ["CRAWL4AI_NO_CLOUD_NOTICE"] = "1"
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig
    from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
    from crawl4ai.deep_crawling import BFSDeepCrawlStrategy, FilterChain, URLPatternFilter

    origin = "{0.scheme}://{0.netloc}/".format(urlsplit(url))

    async def main() -> None:
        config = CrawlerRunConfig(
            deep_crawl_strategy=BFSDeepCrawlStrategy(
                max_depth=50,
                max_pages=limit,
                filter_chain=FilterChain([URLPatternFilter([re.compile("^" + re.escape(origin))])]),
            ),
            cache_mode=CacheMode.BYPASS,
            semaphore_count=CONCURRENCY,
            mean_delay=0,
            max_range=0,
            verbose=False,
            stream=True,
        )
        async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
            async for result in await crawler.arun(url, config=config):
                if result.success:
                    sink(str(result.markdown))

    return lambda: asyncio.run(main())


def crawlberg(url: str, limit: int, sink: Sink) -> Run:
    from crawlberg import BrowserConfig, CrawlConfig, SsrfPolicy, crawl, create_engine

    config = CrawlConfig(
        max_depth=50,
        max_pages=limit,
        max_concurrent=CONCURRENCY,
        stay_on_domain=True,
        rate_limit_ms=0,
        download_documents=False,
        browser=BrowserConfig(mode="never"),
        ssrf=SsrfPolicy(deny_private=False),
    )

    async def main() -> None:
        for page in (await crawl(create_engine(config), url)).pages:
            if page.status_code == 200 and page.markdown and "html" in page.content_type:
                sink(page.markdown.content)

    return lambda: asyncio.run(main())


PEERS = {
    peer.__name__: peer
    for peer in (scrapy_links_only, scrapy_trafilatura, crawlee, crawl4ai, crawlberg)
}


def main() -> None:
    name, url = sys.argv[1:3]
    limit = int(sys.argv[3]) if len(sys.argv) > 3 else 100_000
    if urlsplit(url).hostname != "127.0.0.1":
        sys.exit("peer_crawl.py crawls 127.0.0.1 only")
    sizes: list[int] = []
    run = PEERS[name](url, limit, lambda markdown: sizes.append(len(markdown)))
    wall, cpu = time.perf_counter(), time.process_time()
    run()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    figures = {
        "peer": name,
        "pages": len(sizes),
        "markdown_chars": sum(sizes),
        "pages_per_s": round(len(sizes) / wall, 1),
        "cpu_ms_per_page": round(1000 * cpu / max(len(sizes), 1), 2),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()

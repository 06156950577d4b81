"""Crawl4AI, timed as Lacewing is: behind a small HTTP server, or as a program. Run in its own venv.

python rendering_peer.py CHROMIUM SELECTOR [URL ...]
"""

import asyncio
import json
import os
import sys
import tempfile
from functools import partialmethod

os.environ["CRAWL4_AI_BASE_DIRECTORY"] = tempfile.mkdtemp()
os.environ["CRAWL4AI_NO_CLOUD_NOTICE"] = "1"
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

from aiohttp import web
from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
from playwright.async_api import BrowserType

AT_ONCE = 4
STAYS_HOME = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def use_chromium(path):
    """Crawl4AI has no setting for the program to start."""

    async def launch(browser_type, stock, **options):
        options.pop("channel", None)
        return await stock(browser_type, **options | {"executable_path": path})

    BrowserType.launch = partialmethod(launch, BrowserType.launch)


async def main(selector, *urls):
    # Its quickest way to whole text: it is told what to wait for, and then waits no longer.
    config = CrawlerRunConfig(
        cache_mode=CacheMode.BYPASS,
        wait_for=f"css:{selector}",
        delay_before_return_html=0,
        verbose=False,
    )
    async with AsyncWebCrawler(config=BrowserConfig(extra_args=STAYS_HOME, verbose=False)) as peer:
        tabs = asyncio.Semaphore(AT_ONCE)

        async def read(url):
            async with tabs:
                return {"markdown": str((await peer.arun(url, config=config)).markdown)}

        async def scrape(request):
            return web.json_response(await read(request.query["url"]))

        if urls:
            print(*map(json.dumps, await asyncio.gather(*map(read, urls))), sep="\n")
            return
        app = web.Application()
        app.router.add_get("/v1/scrape", scrape)
        runner = web.AppRunner(app)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        print(runner.addresses[0][1], flush=True)
        await asyncio.to_thread(sys.stdin.read)


use_chromium(sys.argv[1])
asyncio.run(main(*sys.argv[2:]))

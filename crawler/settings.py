"""Scrapy's settings. A module of your own can begin with `from crawler.settings import *`.

Our components are in the `_BASE` lists, which leaves `ITEM_PIPELINES` and the like to you.
"""

import os
import sys

from lacewing.collector import collect_seldom

# The `scrapy` command reads this before it imports the rest of Lacewing.
if "scrapy.cmdline" in sys.modules:
    collect_seldom()

BOT_NAME = "lacewing"
SPIDER_MODULES = ["crawler.spiders"]
# Adds the typed sites and your own spiders, wherever they are installed.
SPIDER_LOADER_CLASS = "sites.registry.SiteLoader"
TYPED_PAGES_CLASS = "sites.typed_pages.TypedPages"

# Our own components need no reactor, and start sooner without. Many published ones do need it.
TWISTED_REACTOR_ENABLED = (os.environ.get("SCRAPY_SETTINGS_MODULE") or __name__) != __name__
ASYNCIO_EVENT_LOOP = "uvloop.Loop"
# Both run Python that is sent to a port.
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False

SCHEDULER = "crawler.scheduler.FrontierScheduler"
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"

DOWNLOADER = "crawler.downloader.PoliteDownloader"
# The downloader does both, whatever these say.
ROBOTSTXT_OBEY = True
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}
# Without a reactor, Scrapy adds these to the base, and they are slow to import.
DOWNLOAD_HANDLERS = dict.fromkeys(("http", "https", "ftp", "ftps"))
DOWNLOADER_MIDDLEWARES_BASE = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": 50,
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": 300,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "crawler.downloadermiddlewares.headers.HeadersMiddleware": 500,
    "crawler.downloadermiddlewares.retry.RetryMiddleware": 550,
    "scrapy.downloadermiddlewares.jsonvalidation.JsonValidationMiddleware": 560,
    "crawler.downloadermiddlewares.redirect.RedirectMiddleware": 600,
    "crawler.downloadermiddlewares.cookies.CookiesMiddleware": 700,
    "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": 900,
}
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True
DEFAULT_REQUEST_HEADERS: dict[str, str] = {}
# The budget of a plain Request, which brings no `Fetch` of its own.
DOWNLOAD_TIMEOUT = 60
# LACEWING_HOST_CONCURRENCY holds anyway. A number here can lower it.
CONCURRENT_REQUESTS_PER_DOMAIN = 0
# Memory is bounded by the size limit of a body and the number of fetches at once.
RESPONSE_MAX_ACTIVE_SIZE = 0

ITEM_PIPELINES_BASE = {"crawler.pipelines.OutputPipeline": sys.maxsize}

EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
    "scrapy.extensions.logstats.LogStats": 0,
    "scrapy.extensions.memusage.MemoryUsage": 0,
    "scrapy.extensions.spiderstate.SpiderState": 0,
}

FEED_EXPORTERS = {"csv": "crawler.exporters.SafeCsvExporter"}
FEED_EXPORT_ENCODING = "utf-8"
FEED_MODE = "append"

LOG_FORMATTER = "crawler.logformatter.ProblemLogFormatter"
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []

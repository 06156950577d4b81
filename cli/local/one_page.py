"""One page from a URL, a file or stdin, for `scrape` and `inspect`."""

from argparse import Namespace
from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from cli import terminal
from cli.flags import Parser
from cli.local.shared_flags import add_session, cookies_from
from cli.local.targets import is_url, read_input
from lacewing.options.browser import BrowserOptions
from lacewing.options.scrape import FetchOptions, ScrapeOptions
from lacewing.page import Page
from lacewing.problems import invalid
from lacewing.urls import clean_url, without_credentials

if TYPE_CHECKING:
    from lacewing.reading.source import Source

# Sessions with an id, and the cache, live in a server.
SERVER_ONLY = ("session", "max_age", "store_in_cache")

_ONLY_FOR_URLS = [spec.name for kind in (FetchOptions, BrowserOptions) for spec in fields(kind)]


def add_target(parser: Parser) -> None:
    parser.add_argument("target", metavar="URL|FILE|-", help="A page, a saved file, or stdin.")
    parser.add_argument("--url", help="Where a file came from, to resolve its links.")
    add_session(parser)


def get_page(arguments: Namespace, options: ScrapeOptions) -> tuple[Page, Mapping[str, Any]]:
    """The page, and its JSON, to which a pipeline may have added."""
    if not is_url(arguments.target):
        if arguments.session_file or arguments.logged_in_selector:
            raise invalid("A session applies only to a URL.", "Drop --session-file.")
        page = _read(arguments.target, arguments.url, options)
        item: Mapping[str, Any] = page.to_dict()
    elif arguments.url:
        raise invalid("--url applies only to a file.", "Drop --url.")
    else:
        page, item = _fetch(clean_url(arguments.target), options, arguments)
    for warning in [*page.warnings, *filter(None, [page.render_error])]:
        terminal.say(f"warning: {arguments.spell(warning)}")
    return page, item


def _read(name: str, url: str | None, options: ScrapeOptions) -> Page:
    from lacewing.reading.formats.supplied import file_source
    from lacewing.reading.pipeline import read_page

    given = options.differing_from_default(*_ONLY_FOR_URLS, "image_format")
    if "json" in options.formats:
        given = [field for field in given if field != "timeout"]
    if given := [field for field in given if getattr(options, field) != "static"]:
        raise invalid(f"`{given[0]}` applies only to a URL.", f"Drop `{given[0]}`.")
    body = read_input(name, "If it is a URL, begin it with https://.")
    source = file_source(body, name, without_credentials(clean_url(url)) if url else None)
    if "json" in options.formats:
        return _read_with_model(source, options)
    return read_page(source, options)


def _read_with_model(source: "Source", options: ScrapeOptions) -> Page:
    from crawler.processes.fork_server import fork_server
    from crawler.running import open_spider, run
    from crawler.spiders.page import PageSpider

    async def read() -> Page:
        async with open_spider(PageSpider) as spider:
            return (await spider.scraper.read(source, options)).reading.page

    with fork_server():
        return run(read())


def _fetch(
    url: str, options: ScrapeOptions, arguments: Namespace
) -> tuple[Page, Mapping[str, Any]]:
    # Scrapy takes longer to load than a file takes to read.
    from crawler.fetching.state import Fetch
    from crawler.processes.fork_server import fork_server
    from crawler.running import open_spider, run
    from crawler.spiders.page import PageSpider

    async def scrape() -> tuple[Page, Mapping[str, Any]]:
        async with open_spider(PageSpider) as spider:
            spider.allow_typed_host(url)
            fetch = Fetch.for_options(options, cookies=cookies)
            scraped = await spider.scraper.scrape(url, options, fetch)
            return scraped.reading.page, scraped.item

    with cookies_from(arguments, is_saved=True) as cookies, fork_server():
        return run(scrape())

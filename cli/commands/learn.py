"""Learn an extract schema from pages and the values that you want of them."""

from argparse import Namespace
from typing import Any

from cli import terminal
from cli.flags import Parser, options_from
from cli.local.shared_flags import add_session, cookies_from
from cli.local.targets import is_url, read_input
from lacewing.learning import LearnedSchema
from lacewing.options.learning import LearnRequest
from lacewing.problems import invalid


def configure(parser: Parser) -> None:
    parser.add_argument(
        "examples",
        metavar="URL|FILE [JSON]",
        nargs="+",
        help='Each page, then its values, such as \'{"price": "18.75"}\'. One with none is tried.',
    )
    parser.add_argument("--json", action="store_true", help="Print the whole answer as JSON.")
    add_session(parser)
    parser.add_options(LearnRequest, without=["pages", "session"])


def run(arguments: Namespace) -> int:
    request = options_from(arguments, LearnRequest, pages=_pages(arguments.examples))
    learned = _learn(request, arguments)
    terminal.write_json(learned.to_dict() if arguments.json else learned.extract_schema)
    for number, page in enumerate([] if arguments.json else learned.pages, 1):
        terminal.say(f"{page.url or f'Page {number}'} gives {page.extracted}")
    for warning in learned.warnings:
        terminal.say(f"warning: {warning}")
    return 0


def _pages(words: list[str]) -> list[dict[str, Any]]:
    pages: list[dict[str, Any]] = []
    for word in words:
        if not word.lstrip().startswith("{"):
            pages.append({"url": word} if is_url(word) else {"html": _html_of(word)})
        elif pages and "values" not in pages[-1]:
            pages[-1]["values"] = word
        else:
            raise invalid("Values must follow their page.", "Give a URL or a file before them.")
    return pages


def _html_of(name: str) -> str:
    from lacewing.reading.formats import open_body
    from lacewing.reading.formats.supplied import file_source

    body = read_input(name, "If it is a URL, begin it with https://. Values are a JSON object.")
    return open_body(file_source(body, name, None)).html


def _learn(request: LearnRequest, arguments: Namespace) -> LearnedSchema:
    from crawler.fetching.state import Fetch
    from crawler.processes.fork_server import fork_server
    from crawler.running import open_spider, run
    from crawler.scraping.learning import learn
    from crawler.spiders.page import PageSpider

    async def ask() -> LearnedSchema:
        async with open_spider(PageSpider) as spider:
            for url in filter(None, (page.url for page in request.pages)):
                spider.allow_typed_host(url)
            fetch = Fetch(timeout=request.timeout, cookies=cookies)
            return await learn(spider.scraper, request, fetch)

    with cookies_from(arguments, is_saved=True) as cookies, fork_server():
        return run(ask())

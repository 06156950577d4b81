"""Print a page's typed data, or write it as a table."""

from argparse import Namespace
from contextlib import aclosing
from pathlib import Path

import orjson

from cli import terminal
from cli.flags import Parser, options_from
from cli.local.targets import resource_asked_for
from lacewing.extraction import Extraction
from lacewing.options.typed import ExtractRequest
from lacewing.problems import Code, Problem, invalid
from lacewing.tabular import format_of, write_table
from lacewing.tabular.rows import resource_rows

_NOT_FLAGS = ("url", "site", "resource", "params", "fresh", "max_age", "accept_stale", "cursor")


def configure(parser: Parser) -> None:
    parser.add_argument("target", metavar="URL|DOMAIN", help="A page, or a typed site.")
    parser.add_argument("words", metavar="RESOURCE PARAM=VALUE", nargs="*", help="After a DOMAIN.")
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="A new .csv, .xlsx or .parquet file."
    )
    parser.add_options(ExtractRequest, "options", without=_NOT_FLAGS)


def run(arguments: Namespace) -> int:
    subject = {"url": arguments.target}
    if arguments.words:
        subject = {"site": arguments.target, **resource_asked_for(arguments.words)}
    request, path = options_from(arguments, ExtractRequest, **subject), arguments.output
    if path and not format_of(path):
        raise invalid(f"-o takes a .csv, .xlsx or .parquet file, not {path}.", "Drop -o for JSON.")
    if path and path.exists():
        raise Problem(Code.CONFLICT, f"{path} exists.", hint="Delete it, or give -o another name.")
    envelope = orjson.loads(orjson.dumps(_extract(request).to_dict()))
    if not path:
        terminal.write_json(envelope)
    elif envelope["data"] is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            table = write_table(resource_rows(envelope["data"]), format_of(path) or "", file)
        terminal.say("\n".join([*table.warnings, f"Wrote {table.count:,} rows to {path}."]))
    if error := envelope.get("error"):
        raise Problem.from_dict(error)
    return 0


def _extract(request: ExtractRequest) -> Extraction:
    from crawler.processes.fork_server import fork_server
    from crawler.running import open_spider, run
    from crawler.spiders.page import PageSpider
    from sites.local import LocalExtractions

    async def extract() -> Extraction:
        async with (
            open_spider(PageSpider) as spider,
            aclosing(LocalExtractions(spider.scraper, by_operator=True)) as extractions,
        ):
            if request.url:
                spider.allow_typed_host(request.url)
            return await extractions.extract(request)

    with fork_server():
        return run(extract())

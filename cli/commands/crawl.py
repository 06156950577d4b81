"""Crawl a site into a folder of Markdown files, JSON Lines or a table."""

from argparse import Namespace

from cli.flags import Parser, options_from
from cli.local.one_page import SERVER_ONLY
from cli.local.shared_flags import add_output
from lacewing.options.jobs import CrawlOptions, CrawlScope


def configure(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL", help="The page to start from.")
    add_output(parser)
    parser.add_argument(
        "--skip-duplicates", action="store_true", help="Write no page that is a copy of another."
    )
    parser.add_options(CrawlScope, "crawl options")
    parser.add_options(CrawlOptions, "page options", without=("url", *SERVER_ONLY))


def run(arguments: Namespace) -> int:
    options = options_from(arguments, CrawlOptions, url=arguments.url)
    from cli.local.jobs import run_job

    summary = run_job(arguments, options, [options.url])
    # Most sites have some broken links, so a few failures do not fail the crawl.
    return 1 if summary.is_site_down or summary.tally.completed <= summary.stale else 0

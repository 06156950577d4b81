"""Scrape each URL in a list, which is a text or CSV file."""

from argparse import Namespace

from cli.flags import Parser, options_from
from cli.local.one_page import SERVER_ONLY
from cli.local.shared_flags import add_output
from cli.local.targets import read_input
from lacewing.options.scrape import ScrapeOptions


def configure(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE|-", help="The list of URLs, or - for stdin.")
    add_output(parser)
    parser.add_options(ScrapeOptions, "page options", without=SERVER_ONLY)


def run(arguments: Namespace) -> int:
    options = options_from(arguments, ScrapeOptions)
    from cli.local.jobs import run_job
    from lacewing.url_lists import read_url_list

    urls = read_url_list(read_input(arguments.file, "Name a file that lists URLs, or - for stdin."))
    return 1 if run_job(arguments, options, urls).tally.failed else 0

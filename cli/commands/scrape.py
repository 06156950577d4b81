"""Print one page as Markdown, from a URL, a file or stdin."""

from argparse import Namespace

from cli import terminal
from cli.flags import Parser, options_from
from cli.local.one_page import SERVER_ONLY, add_target, get_page
from lacewing.options.scrape import ScrapeOptions

_DATA_FORMATS = {"tables", "structured_data", "blocks", "chunks", "product", "records", "json"}


def configure(parser: Parser) -> None:
    add_target(parser)
    parser.add_argument(
        "--json",
        action="store_true",
        help="Print the whole page as JSON. Asking for more than one text implies it.",
    )
    parser.add_options(ScrapeOptions, "page options", without=SERVER_ONLY)


def run(arguments: Namespace) -> int:
    options = options_from(arguments, ScrapeOptions)
    page, item = get_page(arguments, options)
    if arguments.json or not _asks_for_one_text(options):
        terminal.write_json(item)
    else:
        terminal.write(getattr(page, options.formats[0]) or "")
    return 0


def _asks_for_one_text(options: ScrapeOptions) -> bool:
    extras = options.differing_from_default("extract_schema", "summary", "images", "screenshot")
    return len(options.formats) == 1 and options.formats[0] not in _DATA_FORMATS and not extras

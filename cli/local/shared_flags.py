"""The flags that the local commands share, apart from the code that needs Scrapy loaded."""

from argparse import Namespace
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, get_args

from cli.flags import Parser
from lacewing.tabular.rows import RowKind

if TYPE_CHECKING:
    from http.cookiejar import CookieJar


def add_session(parser: Parser) -> None:
    parser.add_argument(
        "--session-file",
        metavar="FILE",
        help="Cookies and browser storage to use, as Playwright saves them. A scrape makes and"
        " updates the file; a crawl or batch only reads it.",
    )
    parser.add_argument(
        "--logged-in-selector", metavar="CSS", help="What every page has while you are logged in."
    )


def cookies_from(arguments: Namespace, *, is_saved: bool) -> AbstractContextManager["CookieJar"]:
    # The cookie jar loads the HTTP client, which reading a file does not need.
    from crawler.session_files import open_session

    return open_session(
        arguments.session_file, is_saved=is_saved, logged_in_selector=arguments.logged_in_selector
    )


def add_output(parser: Parser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR|FILE",
        type=lambda name: None if name == "-" else name,
        help="A folder of Markdown files, or a .jsonl, .csv, .xlsx or .parquet file. Run the"
        " command again to resume it or, once it has finished, to refresh it. Default: JSON Lines"
        " on stdout.",
    )
    parser.add_argument(
        "--rows",
        choices=get_args(RowKind),
        help="What a table has a row for. Default: the first of products, records, items and pages"
        " that was asked for.",
    )
    parser.add_argument("--json", action="store_true", help="With -o, print the summary as JSON.")
    add_session(parser)

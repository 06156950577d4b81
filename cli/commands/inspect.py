"""Show a page's blocks in reading order, which are kept as main content, and why others are not."""

import shlex
import shutil
import sys
from argparse import Namespace

from cli import terminal
from cli.flags import Parser, options_from
from cli.local.one_page import SERVER_ONLY, add_target, get_page
from lacewing.options.reading import ImageOptions
from lacewing.options.scrape import ScrapeOptions
from lacewing.page import PageBlock

_NOT_ABOUT_BLOCKS = (
    *ImageOptions.declarations(),
    *("formats", "include_links", "extract_schema", "summary", "summary_sentences"),
    *("screenshot", "screenshot_opts", "json_schema", "json_prompt"),
)
_ROW = "{:>5}  {:<7}  {:>5}  {:<9}  {:<8}  {:<17}  {}"


def configure(parser: Parser) -> None:
    add_target(parser)
    parser.add_argument("--chosen", action="store_true", help="Only the blocks that are kept.")
    parser.add_argument(
        "--grep", metavar="TEXT", default="", help="Only blocks with this text, in any case."
    )
    parser.add_argument("--json", action="store_true", help="Print a line of JSON for each block.")
    parser.add_options(ScrapeOptions, "page options", without=SERVER_ONLY + _NOT_ABOUT_BLOCKS)


def run(arguments: Namespace) -> int:
    page, _ = get_page(arguments, options_from(arguments, ScrapeOptions, formats=["blocks"]))
    blocks = page.blocks or []
    wanted = _one_line(arguments.grep).casefold()
    shown = [
        (number, block)
        for number, block in enumerate(blocks, 1)
        if (block.kept or not arguments.chosen) and wanted in _one_line(block.text).casefold()
    ]
    if arguments.json:
        for number, block in shown:
            terminal.write_json({"number": number} | vars(block))
    else:
        _print_table(shown)
    kept = sum(block.kept for block in blocks)
    terminal.say(f"{page.page_type}: {kept} of {len(blocks)} blocks kept, {len(shown)} shown.")
    return 0


def _print_table(shown: list[tuple[int, PageBlock]]) -> None:
    rows = [_ROW.format("#", "verdict", "score", "kind", "landmark", "reason", "text")]
    selector = None
    for number, block in shown:
        verdict = "kept" if block.kept else "dropped"
        text = _one_line(block.text or block.markdown)
        about = f"{block.score:.2f}", block.kind, block.landmark or "-", block.reason or "-"
        rows.append(_fitted(_ROW.format(number, verdict, *about, text)))
        # Once for a run of blocks, and never cut short, since it is there to be copied.
        if block.selector and block.selector != selector:
            rows.append(f"{'':7}keep with --include-selectors {shlex.quote(block.selector)}")
        selector = block.selector
    terminal.write("\n".join(rows))


def _fitted(row: str) -> str:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else len(row)
    return row if len(row) <= width else row[: width - 1] + "…"


def _one_line(text: str) -> str:
    return " ".join(text.split())

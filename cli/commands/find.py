"""Find the passages that answer a question, in what a crawl or batch wrote with -o."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from cli import terminal
from cli.flags import Parser, options_from
from lacewing.options.passages import PassageQuery


def configure(parser: Parser) -> None:
    parser.add_argument("output", metavar="OUTPUT", help="The folder or .jsonl file given to -o.")
    parser.add_argument("query", metavar="QUERY", nargs="+", help="A question or some words.")
    parser.add_argument("--json", action="store_true", help="Print the whole answer as JSON.")
    parser.add_options(PassageQuery, "search options", without=["query"])


def run(arguments: Namespace) -> int:
    from cli.local.searching import search_output

    wanted = options_from(arguments, PassageQuery, query=" ".join(arguments.query))
    found = search_output(Path(arguments.output).expanduser().resolve(), wanted)
    if arguments.json:
        terminal.write_json(asdict(found))
    elif found.results:
        entries = (f"{one.url}\n{' > '.join(one.headings)}\n\n{one.text}" for one in found.results)
        terminal.write("\n\n-----\n\n".join(entries))
    for warning in found.warnings:
        terminal.say(f"warning: {warning}")
    terminal.say(f"Passages: {len(found.results)}.")
    return 0

"""Serve a small shop on this machine, to try the manual's guides on."""

from argparse import Namespace
from dataclasses import dataclass

from cli.flags import Parser, options_from
from lacewing.options.declare import Options, option


@dataclass(frozen=True, kw_only=True)
class DemoOptions(Options):
    port: int = option(8100, "The port to listen on; 0 picks a free one.", least=0, most=65_535)


def configure(parser: Parser) -> None:
    parser.add_options(DemoOptions)


def run(arguments: Namespace) -> int:
    from cli.demo.server import serve

    serve(options_from(arguments, DemoOptions).port)
    return 0

"""Give an AI assistant Lacewing's tools, as an MCP server on stdin and stdout."""

import signal
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from cli.flags import Parser, options_from
from cli.serving.workers import allow_networks
from lacewing.options.declare import Options, option
from lacewing.problems import invalid
from lacewing.settings import check_networks


@dataclass(frozen=True, kw_only=True)
class McpOptions(Options):
    server: str | None = option(
        None,
        "The URL of a Lacewing server to do the work, with its key in LACEWING_API_KEY."
        " Default: none, and this process does it.",
        synonyms=["url"],
    )
    allow_network: list[str] = option(
        [],
        "Private networks that the model may have fetched, such as 127.0.0.1/32.",
        synonyms=["allow_networks"],
        clean=check_networks,
    )
    output: list[str] = option(
        [], "Folders or .jsonl files, written by `crawl -o`, that the model may search."
    )
    part_size: int = option(
        20_000, "The most characters in one answer. Longer ones come in parts.", least=1000
    )

    def __post_init__(self) -> None:
        if self.server and self.allow_network:
            raise invalid(
                "`allow_network` cannot be used with `server`, which decides what it fetches.",
                "Give it to that server's `lacewing serve`.",
            )


def configure(parser: Parser) -> None:
    parser.add_options(McpOptions, "MCP options")


def run(arguments: Namespace) -> int:
    options = options_from(arguments, McpOptions)
    # An orderly end would wait for the SDK's read of stdin, which cannot be interrupted.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    import uvloop

    from cli.mcp.server import serve

    outputs = _by_name(options.output)
    if options.server:
        from cli.mcp.remote import open_remote

        uvloop.run(serve(open_remote(options.server), options.part_size, outputs))
    else:
        from cli.mcp.local import open_local

        allow_networks(options.allow_network)
        uvloop.run(serve(open_local(), options.part_size, outputs))
    return 0


def _by_name(given: list[str]) -> dict[str, Path]:
    outputs: dict[str, Path] = {}
    for path in (Path(one).expanduser().resolve() for one in given):
        if outputs.setdefault(path.name, path) != path:
            raise invalid(f"Two of `output` are named {path.name}.", "Rename one of them.")
    return outputs

"""Time each feature through each interface, on a small input and on one ten times as large.

python -m benchmarks.features
python -m benchmarks.features crawl map --through v1 command
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.features import inputs, interfaces
from benchmarks.features.inputs import Bench, marks_in
from benchmarks.measuring import print_table
from cli.cores import usable_cores
from lacewing import Client
from tests.harness.assistant import connected
from tests.harness.site import Site
from tests.harness.stack import Stack

GROWTH = 10
INTERFACES = ("v1", "v2", "client", "mcp", "mcp-server", "command", "scrapy")


@dataclass(frozen=True)
class Feature:
    # The method of each interface that has the feature.
    method: str
    small: int
    unit: str
    make_input: Callable[[Bench, int], Any]
    uses_up_input: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    # Interfaces that have the method, but not these options.
    without: tuple[str, ...] = ()
    # How many marks a whole answer has, if that is not the input's size.
    marks: int | None = None


def in_format(name: str, feature: Feature, *without: str, **options: Any) -> Feature:
    return replace(feature, options={"formats": [name], **options}, without=without)


def table(kind: str) -> Feature:
    return Feature("table", 50, "pages", inputs.earlier_crawls, options={"kind": kind})


MCP = ("mcp", "mcp-server")


FEATURES = {
    "html": Feature("scrape", 200, "sections", inputs.html_page),
    "pdf": Feature("scrape", 5, "pages", inputs.pdf_file),
    "rendered": Feature("scrape", 100, "sections", inputs.scripted_page),
    "batch": Feature("batch", 50, "URLs", inputs.url_list),
    "crawl": Feature("crawl", 50, "pages", inputs.linked_pages),
    "refresh": Feature("refresh", 50, "pages", inputs.earlier_crawls),
    "map": Feature("map", 2000, "URLs", inputs.sitemap),
    "search": Feature("search", 10, "results", inputs.new_query, uses_up_input=True),
    "typed": Feature("extract", 100, "products", inputs.product_list, uses_up_input=True),
    "monitor": Feature("check", 50, "changes", inputs.changed_monitor, uses_up_input=True),
    "results": Feature("results", 100, "pages", inputs.finished_crawl),
    "export": Feature("export", 100, "pages", inputs.finished_crawl),
    "docx": Feature("scrape", 200, "paragraphs", inputs.word_document),
    "workbook": Feature("scrape", 500, "rows", inputs.workbook),
    "upload": Feature("upload", 200, "paragraphs", inputs.word_file),
    "chunks": in_format("chunks", Feature("scrape", 200, "sections", inputs.html_page), "v2", *MCP),
    "records": in_format("records", Feature("scrape", 100, "cards", inputs.card_list), "v2"),
    "product": in_format("product", Feature("crawl", 20, "pages", inputs.product_pages)),
    "json": in_format(
        "json", Feature("batch", 5, "URLs", inputs.pages_for_model), json_prompt="The buoys"
    ),
    "learn": Feature("learn", 20, "cards", inputs.example),
    "csv": table("csv"),
    "xlsx": table("xlsx"),
    "parquet": table("parquet"),
    # The first search builds the index, which every interface of a server then shares.
    "index": Feature(
        "find", 30, "pages", inputs.earlier_crawls, uses_up_input=True, marks=1,
        without=("client", *MCP),
    ),
    "find": Feature("find", 50, "pages", inputs.earlier_crawls, marks=1),
    "spider": Feature("run", 50, "pages", inputs.linked_pages),
    "conditions": Feature("check", 50, "changes", inputs.met_conditions, uses_up_input=True),
    "tracking": Feature("track", 50, "changes", inputs.tracked_page, uses_up_input=True),
}  # fmt: skip


def open_interfaces(cleanup: ExitStack) -> tuple[Bench, dict[str, Any]]:
    site = Site()
    cleanup.callback(site.stop)
    settings = {
        "LACEWING_SEARXNG_URL": site.url(),
        "LACEWING_SITE_ORIGINS": f"shop.example={site.origin}",
        "LACEWING_SITES_PATH": str(Path(__file__).with_name("spiders")),
        "LACEWING_MODEL_URL": site.url("/v1"),
        "LACEWING_MODEL_NAME": "stand-in",
    }
    stack = cleanup.enter_context(closing(Stack(settings, workers=usable_cores())))
    client = cleanup.enter_context(Client(stack.url))
    alone = cleanup.enter_context(connected(["mcp"], stack.env))
    over_server = cleanup.enter_context(connected(["mcp", "--server", stack.url], {}))
    opened = [
        interfaces.V1(stack.client),
        v2 := interfaces.V2(stack.client),
        interfaces.Python(client),
        interfaces.Mcp(alone),
        interfaces.McpOverServer(over_server),
        command := interfaces.Command(stack.env | {"LACEWING_URL": stack.url}),
        interfaces.Scrapy(stack.env),
    ]
    return Bench(site, client, command, v2), dict(zip(INTERFACES, opened, strict=True))


def timings(
    bench: Bench, feature: Feature, size: int, calls: list[Callable[..., Any]], runs: int
) -> Iterator[float]:
    """Each call's best time, in seconds. The first run may have to start a browser or a reader."""
    bench.site.pages.clear()
    given = None if feature.uses_up_input else feature.make_input(bench, size)
    for call in calls:
        seconds = []
        for _ in range(runs):
            if feature.uses_up_input:
                given = feature.make_input(bench, size)
            started = time.perf_counter()
            answer = call(given, size)
            seconds.append(time.perf_counter() - started)
            found, wanted = marks_in(answer), feature.marks or size
            assert found == wanted, f"{call} gave {found} of {wanted} marks"
        yield min(seconds)


def rows_of(name: str, bench: Bench, through: dict[str, Any], runs: int) -> Iterator[list[str]]:
    print(f"Timing {name}...", file=sys.stderr)
    feature = FEATURES[name]
    offering = [
        label
        for label, one in through.items()
        if hasattr(one, feature.method) and label not in feature.without
    ]
    if not offering:
        return
    calls = [partial(getattr(through[one], feature.method), **feature.options) for one in offering]
    small, large = (
        list(timings(bench, feature, size, calls, runs))
        for size in (feature.small, feature.small * GROWTH)
    )
    for label, short, long in zip(offering, small, large, strict=True):
        figures = (f"{short * 1000:,.0f}", f"{long * 1000:,.0f}", f"{long / short:.1f}")
        yield [name, f"{feature.small:,} {feature.unit}", label, *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", help=f"Any of: {', '.join(FEATURES)}.")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    if unknown := set(given.features) - FEATURES.keys():
        parser.error(f"there is no feature {unknown.pop()!r}")
    with ExitStack() as cleanup:
        bench, opened = open_interfaces(cleanup)
        through = {label: opened[label] for label in given.through}
        names = given.features or FEATURES
        rows = [row for name in names for row in rows_of(name, bench, through, given.runs)]
    print_table(["Feature", "Small input", "Through", "Small, ms", "Large, ms", "Ratio"], rows)


if __name__ == "__main__":
    main()

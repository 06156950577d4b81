"""Time each feature through each interface, on a small input and on one ten times as large.

python -m benchmarks.features
python -m benchmarks.features crawl map --through v1 command
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Feature:
    # The method of each interface that has the feature.
    method: str
    small: int
    unit: str
    make_input: Callable[[Bench, int], Any]
    uses_up_input: bool = False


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
}
INTERFACES = ("v1", "v2", "client", "mcp", "mcp-server", "command", "scrapy")


def open_interfaces(cleanup: ExitStack) -> tuple[Bench, dict[str, Any]]:
    site = Site()
    cleanup.callback(site.stop)
    settings = {
        "LACEWING_SEARXNG_URL": site.url(),
        "LACEWING_SITE_ORIGINS": f"shop.example={site.origin}",
    }
    stack = cleanup.enter_context(closing(Stack(settings, workers=usable_cores())))
    client = cleanup.enter_context(Client(stack.url))
    alone = cleanup.enter_context(connected(["mcp"], stack.env))
    over_server = cleanup.enter_context(connected(["mcp", "--server", stack.url], {}))
    opened = [
        interfaces.V1(stack.client),
        interfaces.V2(stack.client),
        interfaces.Python(client),
        interfaces.Mcp(alone),
        interfaces.McpOverServer(over_server),
        command := interfaces.Command(stack.env),
        interfaces.Scrapy(stack.env),
    ]
    return Bench(site, client, command), dict(zip(INTERFACES, opened, strict=True))


def timings(
    bench: Bench, feature: Feature, size: int, calls: list[Callable[..., Any]], runs: int
) -> Iterator[float]:
    """Each call's best time, in seconds. The first run may have to start a browser or a reader."""
    bench.site.pages.clear()
    given = feature.make_input(bench, size)
    for call in calls:
        seconds = []
        for _ in range(runs):
            if feature.uses_up_input:
                given = feature.make_input(bench, size)
            started = time.perf_counter()
            answer = call(given, size)
            seconds.append(time.perf_counter() - started)
            assert marks_in(answer) == size, f"{call} gave {marks_in(answer)} of {size} marks"
        yield min(seconds)


def rows_of(name: str, bench: Bench, through: dict[str, Any], runs: int) -> Iterator[list[str]]:
    print(f"Timing {name}...", file=sys.stderr)
    feature = FEATURES[name]
    offering = [label for label, one in through.items() if hasattr(one, feature.method)]
    calls = [getattr(through[label], feature.method) for label in offering]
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

"""Cached typed reads a second, with a key, under wrk.

python -m benchmarks.typed_reads
"""

import argparse
from contextlib import closing
from pathlib import Path

from benchmarks.load import under_load
from benchmarks.measuring import print_table
from cli.cores import usable_cores
from tests.harness.site import Site
from tests.harness.stack import Stack

SITES = Path(__file__).parents[1] / "sites"
KEY = "lw_live_benchmark_0123456789abcdef0123456789"
PARAGRAPH = "<p>The pebble moth rests on gravel by day, and it flies at dusk.</p>"
PATHS = {
    "A product, by resource": "/v1/sites/shop.example/product?slug=clay-trellis",
    "A product, by URL": "/v1/extract?url=https://shop.example/products/clay-trellis",
    "A long article": "/v1/sites/en.wikipedia.org/article?title=Pebble_moth",
}


def measure(stack: Stack, path: str, seconds: int, connections: int) -> list[str]:
    first = stack.client.get(path, headers={"X-API-Key": KEY})
    assert first.json().get("status") == "success", first.text
    load = under_load(stack, path, seconds, connections, f"-HX-API-Key: {KEY}")
    size = f"{len(first.content) / 1000:.1f} KB"
    return [size, f"{load.per_second:,.0f}", load.slowest, f"{load.server_cpu_ms:.2f} ms"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--connections", type=int, default=32)
    given = parser.parse_args()
    site = Site()
    site["/products/clay-trellis"] = (SITES / "example_shop/fixtures/product.html").read_text()
    article = (SITES / "wikipedia/fixtures/article.html").read_text()
    site["/wiki/Pebble_moth"] = article.replace("<ul>", PARAGRAPH * 1500 + "<ul>", 1)
    settings = {
        "LACEWING_API_KEYS": KEY,
        # The limit is counted, and never reached.
        "LACEWING_RATE_LIMIT_RPM": 1_000_000,
        "LACEWING_SITE_ORIGINS": f"shop.example={site.origin},en.wikipedia.org={site.origin}",
    }
    with closing(Stack(settings, workers=usable_cores())) as stack:
        rows = [
            [name, *measure(stack, path, given.seconds, given.connections)]
            for name, path in PATHS.items()
        ]
    assert len(site.paths()) == len(site.pages), "every read but the first comes from the cache"
    print_table(["Read", "Size", "A second", "99th percentile", "Server CPU each"], rows)


if __name__ == "__main__":
    main()

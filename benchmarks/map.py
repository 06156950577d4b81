"""How long a map of a large sitemap takes: python -m benchmarks.map [URLS ...]"""

import gzip
import sys
import time

from benchmarks.measuring import print_table
from crawler.resources import Resources
from crawler.running import open_spider, run
from crawler.spiders.map import MapSpider
from lacewing.options.jobs import MapRequest
from lacewing.settings import FetchSettings
from tests.harness.site import Reply, Site, article


async def measure(count: int) -> list[str]:
    site = Site()
    entries = "".join(
        f"<url><loc>{site.url(f'/products/{number % 97}/item-{number}')}</loc>"
        "<lastmod>2024-05-01</lastmod><priority>0.5</priority></url>\n"
        for number in range(count)
    )
    xml = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    site["/"] = article("Home")
    site["/sitemap.xml"] = Reply(gzip.compress(xml.encode()), content_type="application/gzip")
    settings = FetchSettings(allow_networks=["127.0.0.1/32"])
    async with open_spider(MapSpider, Resources(settings)) as spider:
        wall, cpu = time.perf_counter(), time.process_time()
        site_map = await spider.map(MapRequest(url=site.url(), limit=100_000))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    site.stop()
    return [f"{count:,}", f"{site_map.count:,}", f"{wall:.2f}", f"{cpu:.2f}"]


if __name__ == "__main__":
    counts = [int(argument) for argument in sys.argv[1:]] or [5000, 50_000]
    rows = [run(measure(count)) for count in counts]
    print_table(["Sitemap URLs", "Links", "Seconds", "CPU seconds"], rows)

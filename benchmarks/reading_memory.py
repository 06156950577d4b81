"""The memory that reading a huge page adds to a process, as a crawl reads it.

python -m benchmarks.reading_memory
"""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import count

import psutil

from crawler.processes.reading import resolve_and_read, warm_up
from lacewing.options.reading import ReadingOptions
from lacewing.reading.source import Source

_DENSE_BYTES = 20_000_000


def _filled(start: str, part: Callable[[int], str]) -> bytes:
    page, numbers = bytearray(start.encode()), count()
    while len(page) < _DENSE_BYTES:
        page += part(next(numbers)).encode()
    return bytes(page)


PAGES: dict[str, Callable[[], bytes]] = {
    "100,000 links": lambda: (
        b"<h1>Index</h1><ul>"
        + b"".join(
            b'<li><a href="/items/%d">Item number %d</a></li>' % (n, n) for n in range(100_000)
        )
    ),
    "20 MB of short paragraphs": lambda: _filled(
        "<h1>Log</h1>", lambda n: f"<p>Entry {n} is <b>done</b> as of today.</p>"
    ),
    "20 MB of cards": lambda: _filled(
        "<h1>Shop</h1>",
        lambda n: (
            f'<div class="card"><h3><a href="/p/{n}">Part {n}</a></h3>'
            f'<p class="about">In <b>steel</b>, sent within two days:'
            f' <span class="price">${n % 97}.50</span></p></div>'
        ),
    ),
    "20 MB of table": lambda: _filled(
        "<h1>Results</h1><table><tr><th>Number<th>Name<th>Score",
        lambda n: f"<tr><td>{n}</td><td>The runner who wore {n}</td><td>{n % 977}.5 seconds</td>",
    ),
}


def measure(name: str) -> str:
    warm_up()
    source = Source(body=PAGES[name](), url="https://site.example/", content_type="text/html")
    before, start = psutil.Process().memory_info().rss, time.process_time()
    resolve_and_read(source, ReadingOptions(), boilerplate=frozenset(), fingerprints=False)
    # Linux counts it in KiB.
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before
    return f"{name}: adds {added / 1e6:,.0f} MB, in {time.process_time() - start:.1f} s of CPU"


def main() -> None:
    # A process for each, since a peak cannot be reset.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(measure, PAGES):
            print(line)


if __name__ == "__main__":
    main()

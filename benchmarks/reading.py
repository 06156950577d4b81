"""CPU time to read a page, beside trafilatura's if a venv that has it is given.

python -m benchmarks.reading ../shared/wcxb/html --every 2 --peers-venv ../peers
python -m benchmarks.reading /usr/share/doc/python-django-doc/html

Each reader has a process, and they take a few pages in turn, so a change in load hits all alike.
"""

import argparse
import gzip
import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

_PAGES_A_TURN = 20


def lacewing_read() -> Callable[[str, str], object]:
    from lacewing import Problem, read

    def reader(html: str, url: str) -> None:
        with suppress(Problem):
            read(html, url)

    return reader


def lacewing_crawl() -> Callable[[str, str], object]:
    """With all that a crawl asks of a page besides: links, hashes, outline and signs of scripts."""
    from crawler.processes.reading import resolve_and_read
    from lacewing import Problem
    from lacewing.options.reading import ReadingOptions
    from lacewing.reading.source import Source

    options = ReadingOptions(include_links=False)
    asked = {"boilerplate": frozenset(), "fingerprints": False, "may_render": True}

    def reader(html: str, url: str) -> None:
        with suppress(Problem):
            resolve_and_read(Source(body=html, url=url), options, watches="brief", **asked)

    return reader


def trafilatura() -> Callable[[str, str], object]:
    from trafilatura import extract

    return lambda html, url: extract(html, url=url)


READERS = {load.__name__: load for load in (lacewing_read, lacewing_crawl, trafilatura)}


def serve(name: str) -> None:
    """Answers each line of files and URLs with the seconds that reading them took."""
    reader = READERS[name]()
    for line in sys.stdin:
        seconds = 0.0
        for path, url in json.loads(line):
            body = Path(path).read_bytes()
            html = (gzip.decompress(body) if path.endswith(".gz") else body).decode(
                errors="replace"
            )
            start = time.process_time()
            reader(html, url)
            seconds += time.process_time() - start
        print(seconds, flush=True)


def pages_in(folder: Path) -> list[tuple[str, str]]:
    """Each file with its URL, which a corpus gives in its labels."""
    urls = {}
    if (labels := folder.parent / "truth.jsonl.gz").exists():
        rows = map(json.loads, gzip.decompress(labels.read_bytes()).splitlines())
        urls = {f"{row.get('id')}.html.gz": row["url"] for row in rows}
    return [
        (str(path), urls.get(path.name) or f"https://site.example/{path.relative_to(folder)}")
        for path in sorted([*folder.rglob("*.html"), *folder.rglob("*.html.gz")])
    ]


def measure(pages: list[tuple[str, str]], pythons: dict[str, str]) -> dict[str, float]:
    with ExitStack() as stack:
        children = {
            name: stack.enter_context(
                subprocess.Popen(
                    [python, "-c", f"from benchmarks.reading import serve; serve({name!r})"],
                    cwd=Path(__file__).parents[1],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for name, python in pythons.items()
        }

        def seconds(name: str, some: list[tuple[str, str]]) -> float:
            print(json.dumps(some), file=children[name].stdin, flush=True)
            return float(children[name].stdout.readline())

        for name in children:
            # The first pages load models and compile patterns.
            seconds(name, pages[-3:])
        totals = dict.fromkeys(children, 0.0)
        for start in range(0, len(pages), _PAGES_A_TURN):
            for name in children:
                totals[name] += seconds(name, pages[start : start + _PAGES_A_TURN])
    return totals


def main() -> None:
    from lacewing import compiled

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds .html or .html.gz files")
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    parser.add_argument("--peers-venv", type=Path, help="has trafilatura")
    given = parser.parse_args()
    if not (pages := pages_in(given.folder.resolve())[:: given.every]):
        parser.error(f"there is no HTML file under {given.folder}")
    pythons = dict.fromkeys(("lacewing_read", "lacewing_crawl"), sys.executable)
    if given.peers_venv:
        pythons["trafilatura"] = str(given.peers_venv.resolve() / "bin/python")
    totals = measure(pages, pythons)
    print(f"{len(pages):,} pages; Lacewing {'compiled' if compiled.is_used() else 'from source'}")
    for name, total in totals.items():
        ratio = f", {totals['trafilatura'] / total:.2f} times as fast" if given.peers_venv else ""
        print(f"{name}: {1000 * total / len(pages):.2f} ms of CPU a page{ratio}")


if __name__ == "__main__":
    main()

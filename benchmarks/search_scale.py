"""Search at scale: python -m benchmarks.search_scale CRAWL.jsonl QUESTIONS.jsonl [PAGES]

The pages are made of a real crawl's paragraphs, drawn at random, three sections to a page.
"""

import json
import random
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from lacewing.options.passages import PassageQuery
from lacewing.results import ResultLine
from lacewing.retrieval.index import open_index
from lacewing.retrieval.models import RetrievalSettings
from lacewing.retrieval.search import search


def main(crawl, questions, count="100000"):
    lines = map(json.loads, Path(crawl).read_bytes().splitlines())
    blocks = [block for line in lines for block in line.get("markdown", "").split("\n\n")]
    titles = [block for block in blocks if block.startswith("## ")]
    prose = [block for block in blocks if block[:1].isalpha() and "```" not in block]
    chance = random.Random(0)

    def page(number):
        sections = ([chance.choice(titles), *chance.sample(prose, 4)] for _ in range(3))
        markdown = "\n\n".join(block for section in sections for block in section)
        return ResultLine(ok=True, url=f"https://example.com/{number}", markdown=markdown), None

    queries = [json.loads(line)["query"] for line in Path(questions).read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder, open_index(Path(folder, "index")) as index:
        for pages in (int(count) // 10, int(count)):
            started = time.process_time()
            index.add(map(page, range(index.lines, pages)))
            built, times = time.process_time() - started, []
            for query in [*queries, "the", "the a of to", "django model"]:
                started = time.process_time()
                search(index, PassageQuery(query=query), RetrievalSettings())
                times.append((time.process_time() - started) * 1000)
            print(
                f"{pages} pages, {index.size} chunks: {built:.0f} s more of CPU to index;"
                f" a query {statistics.median(times):.0f} ms, at worst {max(times):.0f} ms;"
                f" peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])

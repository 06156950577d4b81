"""Search over what `-o` wrote. The index lies beside the saved state, and follows it."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from cli.local.saved_job import SavedJob, state_path
from crawler.crawling.earlier import Remembered
from lacewing.options.passages import PassageQuery
from lacewing.passages import Passages
from lacewing.problems import Code, Problem
from lacewing.retrieval.index import VERSION, Stored, delete_index, open_index, sole_writer
from lacewing.retrieval.models import RetrievalSettings
from lacewing.retrieval.search import embed, search


def search_output(output: Path, wanted: PassageQuery) -> Passages:
    state = state_path(output) if output.exists() else None
    if not (state and state.is_file()):
        raise Problem(
            Code.NOT_FOUND,
            f"{output} is not the output of a crawl or batch.",
            hint="Give the folder or .jsonl file that `lacewing crawl -o` wrote.",
        )
    models = RetrievalSettings.from_environment()
    prefix = f"{state.name}.search-"
    with sole_writer(state, "search"):
        with closing(SavedJob(state)) as saved:
            path = state.with_name(f"{prefix}{VERSION}-{saved.revision}.sqlite")
            with open_index(path) as index:
                if not index.fact("is_whole"):
                    index.add(_pages(saved), skipping=index.lines)
                    with index.database:
                        index.set_fact("is_whole", True)
        files = (one for one in state.parent.iterdir() if one.suffix == ".sqlite" and one != path)
        earlier = [one for one in files if one.name.startswith(prefix)]
        with open_index(path) as index:
            # If the model failed, the next search will still want the earlier vectors.
            if embed(index, models, earlier):
                for one in earlier:
                    delete_index(one)
            return search(index, wanted, models)


def _pages(saved: SavedJob) -> Iterator[Stored]:
    for line in chain(saved.lines_of(saved.run), saved.unreached(saved.run)):
        if page := Remembered.of(line):
            yield page.body, page.outline

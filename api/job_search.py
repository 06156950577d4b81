"""Search over a job's pages. The first search builds its index, and later ones add to it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path

from redis import RedisError

from lacewing.options.jobs import RunRequest
from lacewing.options.passages import PassageQuery
from lacewing.passages import Passages
from lacewing.problems import Code, Problem
from lacewing.retrieval.index import VERSION, open_index, sole_writer
from lacewing.retrieval.models import RetrievalSettings
from lacewing.retrieval.search import embed, is_embedded, search
from worker.backend import Backend
from worker.jobs import records, results, search_files
from worker.jobs.records import Job

# How long a search waits for the index, before it answers from what is there.
_WAIT_SECONDS = 20
# Embedding may take minutes, so only the search that began it waits for it.
_EMBEDDING_WAIT_SECONDS = 5
_SWEEP_SECONDS = 60
_MOST_EARLIER_JOBS = 30
_SEARCHED_FORMATS = {"markdown", "full_markdown", "text", "chunks"}

logger = logging.getLogger(__name__)


class JobSearch:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._models = RetrievalSettings.from_environment()
        self._lock = threading.Lock()
        # By the job's id and the name of the work.
        self._running: dict[tuple[str, str], Future[None]] = {}
        self._sweeper = threading.Thread(target=self._sweep, name="search-sweep", daemon=True)
        if search_files.folder(backend).exists():
            self._sweeper.start()

    def search(self, job: Job, wanted: PassageQuery) -> Passages:
        if isinstance(job.options, RunRequest) or _SEARCHED_FORMATS.isdisjoint(job.options.formats):
            raise Problem(
                Code.CONFLICT,
                "This job kept no Markdown, text or chunks, so there is nothing to search.",
                hint="Read its /results, or crawl again with `markdown` in `formats`.",
            )
        with open_index(self._path(job.id)) as index:
            if index.lines < job.tally.lines:
                work, _ = self._start(job, self._add_lines)
                if wait([work], _WAIT_SECONDS).done:
                    work.result()
            if not is_embedded(index, self._models):
                work, is_new = self._start(job, self._embed)
                wait([work], _EMBEDDING_WAIT_SECONDS if is_new else 0)
            lines = index.lines
            found = search(index, wanted, self._models)
        if lines < job.tally.lines:
            found.warnings.append(
                f"indexing: {lines} of {job.tally.lines} results were searched. Ask again later."
            )
        return found

    def _path(self, job_id: str) -> Path:
        return search_files.folder(self._backend) / f"{job_id}.{VERSION}.sqlite"

    def _add_lines(self, job: Job) -> None:
        path = self._path(job.id)
        with sole_writer(path, "lines"), open_index(path) as index:
            index.add(results.pages_to_search(self._backend, job, index.lines))

    def _embed(self, job: Job) -> None:
        path = self._path(job.id)
        with sole_writer(path, "vectors"), open_index(path) as index:
            embed(index, self._models, map(self._path, self._earlier_ids(job)))

    def _earlier_ids(self, job: Job | None) -> Iterator[str]:
        for _ in range(_MOST_EARLIER_JOBS):
            if job and job.since:
                yield job.since
                job = records.find(self._backend, job.since)

    def _start(self, job: Job, task: Callable[[Job], None]) -> tuple[Future[None], bool]:
        """In a thread that outlives the request. Says whether it was not running yet."""
        key = job.id, task.__name__

        def run() -> None:
            failure = None
            try:
                task(job)
            except Exception as error:
                logger.warning("Indexing job %s failed: %r", job.id, error)
                failure = error
            with self._lock:
                del self._running[key]
            work.set_exception(failure) if failure else work.set_result(None)

        with self._lock:
            if not self._sweeper.ident:
                self._sweeper.start()
            if key in self._running:
                return self._running[key], False
            work = self._running[key] = Future()
            threading.Thread(target=run, name="search-index", daemon=True).start()
            return work, True

    def _sweep(self) -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            with suppress(RedisError, OSError):
                search_files.delete_orphans(self._backend)

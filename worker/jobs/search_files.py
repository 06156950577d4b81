"""Where a machine keeps the search indexes of jobs. Each is built there, from the store."""

from pathlib import Path

from worker.backend import Backend
from worker.jobs.records import job_key


def folder(backend: Backend) -> Path:
    return Path(backend.settings.data_dir, "search").resolve()


def delete(backend: Backend, job_id: str) -> None:
    for path in folder(backend).glob(f"{job_id}.*"):
        path.unlink(missing_ok=True)


def delete_orphans(backend: Backend) -> None:
    """Those whose jobs were purged on another machine."""
    for job_id in {path.name.partition(".")[0] for path in folder(backend).glob("*.*")}:
        if not backend.redis.exists(job_key(job_id)):
            delete(backend, job_id)

"""The store: compressed blobs in a folder or an S3 bucket."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import zstandard

from lacewing.problems import Code, Problem

if TYPE_CHECKING:
    from obstore.store import ObjectStore


class StoreFull(Problem):
    pass


class Store:
    def __init__(self, location: str, min_free_mb: int = 0) -> None:
        self._min_free_mb = min_free_mb
        self._folder: Path | None = None
        if location.startswith("s3://"):
            with _as_problem():
                self._objects = _s3(location)
        elif location.startswith("file://") or "://" not in location:
            self._folder = Path(unquote(location.removeprefix("file://")))
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise _failure(error) from error
        else:
            raise Problem(
                Code.NOT_CONFIGURED,
                "LACEWING_STORE_URL is neither a folder nor an S3 bucket.",
                hint="Give file:///folder or s3://bucket/prefix.",
            )

    @cached_property
    def _objects(self) -> "ObjectStore":
        """A folder is opened late, since a server that only scrapes can do without the library."""
        from obstore.store import LocalStore

        return LocalStore(self._folder, automatic_cleanup=True)

    def put(self, path: str, data: bytes) -> None:
        """Returns once the blob would survive a power cut, since Redis is about to point at it."""
        self.check_room()
        with _as_problem():
            self._objects.put(path, zstandard.compress(data, level=1), use_multipart=False)
            if self._folder:
                with (self._folder / path).open("rb") as written:
                    os.fsync(written.fileno())

    def get(self, path: str) -> bytes:
        with _as_problem():
            return zstandard.decompress(memoryview(self._objects.get(path).bytes()))

    def paths(self, prefix: str) -> Iterator[str]:
        with _as_problem():
            for chunk in self._objects.list(prefix):
                yield from (found["path"] for found in chunk)

    def delete(self, *paths: str) -> None:
        with _as_problem():
            for path in paths:
                with suppress(FileNotFoundError):
                    self._objects.delete(path)

    def check_room(self) -> None:
        """Keep a margin free, because the private Redis writes to the same disk."""
        if not self._folder:
            return
        with _as_problem():
            free_mb = shutil.disk_usage(self._folder).free >> 20
        if free_mb < self._min_free_mb:
            raise StoreFull(
                Code.UNAVAILABLE,
                f"The disk is nearly full: {free_mb} MB is free, and {self._min_free_mb} MB"
                " must stay free (LACEWING_MIN_FREE_DISK_MB).",
                hint="Free some space or purge old jobs. What was stored can still be read.",
            )


def _s3(location: str) -> "ObjectStore":
    """Credentials, region and endpoint come from the usual AWS_ variables."""
    from obstore.store import S3Store

    return S3Store.from_url(
        location,
        client_options={"allow_http": True, "timeout": timedelta(seconds=30)},
        retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=30)},
    )


@contextmanager
def _as_problem() -> Iterator[None]:
    from obstore.exceptions import BaseError

    try:
        yield
    except (BaseError, OSError) as error:
        raise _failure(error) from error


def _failure(error: Exception) -> Problem:
    cause = str(error).partition("\n")[0]
    return Problem(
        Code.UNAVAILABLE,
        f"The store failed: {cause}",
        hint="Check LACEWING_STORE_URL: the API and every worker must reach the same store.",
    )

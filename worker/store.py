"""The store: compressed blobs in a folder or an S3 bucket."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote

import zstandard

from lacewing.problems import Code, Problem

if TYPE_CHECKING:
    from obstore.store import ObjectStore

_PROBE_SECONDS = 2
# S3 explains an error in XML, after a line break.
_S3_ERROR = re.compile(r"<(?:Code|Message)>([^<]{1,300})")


class StoreFull(Problem):
    pass


class DamagedBlob(Problem):
    pass


class Store:
    def __init__(self, location: str, min_free_mb: int = 0) -> None:
        self._location = location
        self._min_free_mb = min_free_mb
        self._probed = (float("-inf"), False)
        self._folder: Path | None = None
        if location.startswith("s3://"):
            with _as_problem():
                self._objects = _s3(location, seconds=30, retries=3)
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
            packed = zstandard.ZstdCompressor(level=1, write_checksum=True).compress(data)
            self._objects.put(path, packed, use_multipart=False)
            if self._folder:
                with (self._folder / path).open("rb") as written:
                    os.fsync(written.fileno())

    def get(self, path: str) -> bytes:
        with _as_problem():
            packed = self._objects.get(path).bytes()
        try:
            return zstandard.decompress(memoryview(packed))
        except zstandard.ZstdError:
            raise DamagedBlob(
                Code.UNAVAILABLE,
                f"The store's file {path} is damaged.",
                hint="Restore that file from a backup, or run its job again.",
                retryable=False,
            ) from None

    def paths(self, prefix: str) -> Iterator[str]:
        with _as_problem():
            for chunk in self._objects.list(prefix):
                yield from (found["path"] for found in chunk)

    def delete(self, *paths: str) -> None:
        with _as_problem():
            # A list is deleted several at a time, but only up to the first that is missing.
            with suppress(FileNotFoundError):
                self._objects.delete(list(paths))
                return
            for path in paths:
                with suppress(FileNotFoundError):
                    self._objects.delete(path)

    def is_reachable(self) -> bool:
        if self._folder:
            return self._folder.is_dir() and os.access(self._folder, os.R_OK | os.W_OK)
        # Anyone may ask, and each request to S3 is billed.
        if time.monotonic() - self._probed[0] > _PROBE_SECONDS:
            answers = self._bucket_answers()
            self._probed = (time.monotonic(), answers)
        return self._probed[1]

    def _bucket_answers(self) -> bool:
        with suppress(Problem), _as_problem():
            self._impatient.list_with_delimiter("health")
            return True
        return False

    @cached_property
    def _impatient(self) -> "ObjectStore":
        return _s3(self._location, seconds=_PROBE_SECONDS, retries=0)

    def without_margin(self) -> Self:
        """For a write that is made so that more can be deleted."""
        store = copy(self)
        store._min_free_mb = 0
        return store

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


def _s3(location: str, *, seconds: float, retries: int) -> "ObjectStore":
    """Credentials, region and endpoint come from the usual AWS_ variables."""
    from obstore.store import S3Store

    return S3Store.from_url(
        location,
        # Some providers lack the request that deletes many keys.
        disable_bulk_delete=True,
        client_options={"allow_http": True, "timeout": timedelta(seconds=seconds)},
        retry_config={"max_retries": retries, "retry_timeout": timedelta(seconds=seconds)},
    )


@contextmanager
def _as_problem() -> Iterator[None]:
    from obstore.exceptions import BaseError

    try:
        yield
    except (BaseError, OSError) as error:
        raise _failure(error) from error


def _failure(error: Exception) -> Problem:
    text = str(error).partition("\n\nDebug source")[0]
    cause = text.partition("\n")[0].partition("<")[0] + ": ".join(_S3_ERROR.findall(text))
    return Problem(
        Code.UNAVAILABLE,
        f"The store failed: {cause}",
        hint="Check LACEWING_STORE_URL: the API and every worker must reach the same store.",
    )

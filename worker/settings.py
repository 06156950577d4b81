"""Where the shared state lives, and how much of it there may be."""

from dataclasses import dataclass
from pathlib import Path

from lacewing.options.declare import option
from lacewing.settings import Settings, check_networks


@dataclass(frozen=True, kw_only=True)
class StorageSettings(Settings):
    redis_url: str | None = option(
        None, "A redis://, rediss:// or unix:// URL, in place of the private Redis.", secret=True
    )
    store_url: str | None = option(
        None, "Where results go, if not in the data folder: file:///folder or s3://bucket/prefix."
    )
    data_dir: str = option("lacewing-data", "The folder for the private Redis and the store.")
    retention: float = option(
        30 * 86_400.0,
        "How long finished jobs and the request log are kept.",
        duration=True,
        least=1,
    )
    min_free_disk_mb: int = option(256, "Jobs stop when less disk than this is free.", least=0)

    @property
    def store_location(self) -> str:
        return self.store_url or Path(self.data_dir, "store").resolve().as_uri()


@dataclass(frozen=True, kw_only=True)
class JobSettings(Settings):
    max_crawl_pages: int = option(1_000_000, "The most result lines of one crawl.", least=1)
    max_open_jobs: int = option(100, "Unfinished jobs that one account may have.", least=1)
    webhook_networks: list[str] = option(
        [], "Private networks that may receive webhooks.", clean=check_networks
    )

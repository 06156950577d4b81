"""Where the shared state lives, and how much of it there may be."""

from contextlib import suppress
from dataclasses import dataclass
from email.utils import parseaddr
from pathlib import Path
from urllib.parse import urlsplit

from lacewing.options.alerts import EMAIL_ADDRESS
from lacewing.options.declare import option
from lacewing.problems import invalid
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


def _check_smtp_url(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("smtp", "smtps") and parts.hostname and parts.port != 0:
            return url.strip()
    raise ValueError("must be like smtp://USER:PASSWORD@HOST:587, or smtps:// for port 465")


def _check_sender(sender: str) -> str:
    if not (sender.isprintable() and EMAIL_ADDRESS.fullmatch(parseaddr(sender)[1])):
        raise ValueError("must be an address, such as Lacewing <alerts@example.com>")
    return sender


def _check_recipients(entries: list[str]) -> list[str]:
    for entry in entries:
        if not EMAIL_ADDRESS.fullmatch(f"anyone{entry}" if entry.startswith("@") else entry):
            raise ValueError(f"has {entry!r}, which should be like ada@example.com or @example.com")
    return [entry.lower() for entry in entries]


@dataclass(frozen=True, kw_only=True)
class EmailSettings(Settings):
    """Monitors' alerts by email."""

    smtp_url: str | None = option(
        None,
        "The mail server: smtp://USER:PASSWORD@HOST:587 (STARTTLS) or smtps://...:465.",
        secret=True,
        clean=_check_smtp_url,
    )
    email_from: str | None = option(None, "The sender of alerts.", clean=_check_sender)
    email_recipients: list[str] = option(
        [],
        "The only addresses, or whole @domains, that alerts may be mailed to.",
        clean=_check_recipients,
    )
    emails_per_hour: int = option(60, "The most that one account sends; more wait.", least=1)

    def __post_init__(self) -> None:
        if self.smtp_url and not (self.email_from and self.email_recipients):
            raise invalid("`smtp_url` needs `email_from` and `email_recipients`.")

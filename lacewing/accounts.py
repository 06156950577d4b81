"""Accounts, keys and usage, as the API reports them."""

from dataclasses import dataclass
from typing import Literal, get_args

KeyKind = Literal["live", "test"]
Scope = Literal["scrape", "browser", "batch", "monitor", "sessions", "read", "keys"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
SCOPE_DESCRIPTIONS: dict[Scope, str] = {
    "scrape": "Read pages, map sites, search the web, learn schemas and extract typed data.",
    "browser": "Render pages, for scripts and screenshots. Add it to a scope that reads pages.",
    "batch": "Start crawls, batches and spiders, and read or delete any of the account's.",
    "monitor": "Make monitors, and read, change or delete any of the account's.",
    "sessions": "Keep logins, and read pages with them.",
    "read": "See usage, the request log and metrics.",
    "keys": "Make, list and revoke the account's keys.",
}


@dataclass(frozen=True)
class Consumer:
    id: str
    email: str | None
    name: str | None
    created_at: str
    # Null is the server's default, and 0 is no limit.
    rate_limit_rpm: int | None
    # Null is no limit.
    monthly_credits: int | None
    daily_test_credits: int
    suspended: bool


@dataclass(frozen=True)
class Key:
    id: str
    consumer_id: str
    label: str | None
    kind: KeyKind
    scopes: list[Scope]
    # The start of the key, to tell it by. Null for a key from LACEWING_API_KEYS.
    prefix: str | None
    created_at: str
    last_used_at: str | None


@dataclass(frozen=True)
class NewKey(Key):
    api_key: str


@dataclass(frozen=True)
class KeyWork(Key):
    """A key, with the ids of its unfinished jobs and of its monitors that are not paused."""

    jobs: list[str]
    monitors: list[str]


@dataclass(frozen=True)
class Spending:
    day: str
    kind: KeyKind
    route: str
    credits: int


@dataclass(frozen=True, kw_only=True)
class Usage:
    consumer_id: str
    month: str
    # Spent in that month by live keys, and by test keys.
    credits: int
    test_credits: int
    # Null is no limit. What remains is as of now, whatever the month.
    monthly_credits: int | None
    remaining_credits: int | None
    remaining_test_credits: int | None
    items: list[Spending]

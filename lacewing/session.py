"""A session, as the API reports it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CookieBrief:
    name: str
    domain: str
    path: str
    expires_at: str | None


@dataclass(frozen=True, kw_only=True)
class SessionReport:
    """It says what a session holds, but never a cookie's value or what is stored."""

    id: str
    ttl: float
    logged_in_selector: str | None
    cookies: list[CookieBrief]
    # Those that have something in the browser's storage.
    origins: list[str]
    created_at: str
    last_used_at: str
    # None while a monitor uses it.
    expires_at: str | None
    # Whether it has a `login` to replay.
    can_log_in: bool = False

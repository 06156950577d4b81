"""The settings of the API process."""

from dataclasses import dataclass

from lacewing.options.declare import option
from lacewing.problems import Problem
from lacewing.settings import Settings, check_networks
from lacewing.urls import clean_url, origin_of


def check_origins(origins: list[str]) -> list[str]:
    """As browsers write them: in lower case, with no path and no default port."""
    try:
        return [origin if origin == "*" else origin_of(clean_url(origin)) for origin in origins]
    except Problem:
        raise ValueError("must be origins such as https://app.example.com, or *") from None


@dataclass(frozen=True, kw_only=True)
class ApiSettings(Settings):
    cors_origins: list[str] = option(
        [], "Origins whose pages may call the API.", clean=check_origins
    )
    trusted_proxies: list[str] = option(
        [], "Networks whose X-Forwarded headers are believed.", clean=check_networks
    )
    scrapyd_url: str | None = option(None, "The web UI links to this dashboard.", clean=clean_url)
    listen_host: str = option("127.0.0.1", "Set by `lacewing serve` from --host.")
    api_threads: int = option(
        256, "Requests that one API process serves at once, streams aside.", least=1
    )
    api_slow_after: float = option(
        3.0, "Refuse waiting requests once answers take this long.", duration=True, least=1
    )
    request_log_entries: int = option(50_000, "The most requests kept for one account.", least=1)
    monitor_min_interval: float = option(
        60.0, "The least time between a monitor's checks.", duration=True, least=1
    )
    max_monitors: int = option(20_000, "Monitors that one account may have.", least=0)


@dataclass(frozen=True, kw_only=True)
class AccountSettings(Settings):
    """Who may call the server, and how often."""

    api_keys: list[str] = option([], "Keys that callers may send; each is an account.", secret=True)
    admin_secret: str | None = option(None, "Opens sign-up and the admin routes.", secret=True)
    open_signup: bool = option(False, "Let anyone sign up.")
    signup_credits: int | None = option(
        None, "The monthly credits that a signed-up account starts with.", least=0, most=10**12
    )
    signups_per_hour: int = option(10, "Open sign-ups from one address.", least=1)
    rate_limit_rpm: int = option(0, "Calls a minute for one key; 0 means no limit.", least=0)
    failed_keys_per_minute: int = option(60, "Wrong keys or secrets from one address.", least=1)

    @property
    def secrets(self) -> list[str]:
        return [*self.api_keys, *filter(None, [self.admin_secret])]

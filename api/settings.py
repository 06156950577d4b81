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
    cors_origins: list[str] = option([], "Origins whose pages may call.", clean=check_origins)
    trusted_proxies: list[str] = option(
        [], "Networks whose X-Forwarded headers are believed.", clean=check_networks
    )
    scrapyd_url: str | None = option(None, "The web UI links to this dashboard.", clean=clean_url)
    listen_host: str = option("127.0.0.1", "The address that the server listens on.")
    api_threads: int = option(
        256, "Requests that one API process serves at once, streams aside.", least=1
    )
    request_log_entries: int = option(50_000, "The most requests kept for one account.", least=1)
    monitor_min_interval: float = option(
        60.0, "The least time between a monitor's checks.", duration=True, least=1
    )
    max_monitors: int = option(20_000, "Monitors that one account may have.", least=0)

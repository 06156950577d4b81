"""The settings that choose the search backends."""

from dataclasses import dataclass

from lacewing.options.declare import option
from lacewing.settings import Settings, check_address, check_key


@dataclass(frozen=True, kw_only=True)
class SearchSettings(Settings):
    searxng_url: str | None = option(
        None, "A SearXNG that answers in JSON.", secret=True, clean=check_address
    )
    brave_api_key: str | None = option(
        None, "A key for Brave's Search API.", secret=True, clean=check_key
    )
    brave_url: str = option(
        "https://api.search.brave.com/res/v1", "Where Brave's API is.", clean=check_address
    )
    brave_rps: float = option(1.0, "Queries a second that the key's plan allows.", least=0.01)
    browser_search: bool = option(False, "As a last resort, read a results page in the browser.")
    browser_search_url: str = option(
        "https://html.duckduckgo.com/html/", "Where that results page is.", clean=check_address
    )

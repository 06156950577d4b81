"""The options of a web search."""

import re
from dataclasses import dataclass
from typing import Literal

from lacewing.options.declare import Options, option, required
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Problem, invalid
from lacewing.urls import bare_host, clean_url

Category = Literal["general", "news", "code"]

MAX_QUERY_LENGTH = 400
PERIODS = {1: "day", 7: "week", 30: "month", 365: "year"}
_DOMAIN = re.compile(r"https?://(?:www\.)?([\w.-]+|\[[\da-f:]+\])(?::\d+)?/")


def _check_words(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return " ".join(text.split())


def _check_phrases(phrases: list[str]) -> list[str]:
    return list(map(_check_words, phrases))


def _check_days(days: int) -> int:
    if days not in PERIODS:
        raise ValueError("must be 1, 7, 30 or 365")
    return days


def _check_domains(domains: list[str]) -> list[str]:
    return list(dict.fromkeys(map(_domain, domains)))


def _domain(typed: str) -> str:
    try:
        url = clean_url(typed.strip().lstrip("*."))
    except Problem:
        url = ""
    if not _DOMAIN.fullmatch(url):
        raise ValueError(f"{typed[:100]!r} is not a domain, such as example.com")
    return bare_host(url)


@dataclass(frozen=True, kw_only=True)
class SearchRequest(Options):
    query: str = required(
        "What to search for.", synonyms=["q"], most=MAX_QUERY_LENGTH, clean=_check_words
    )
    limit: int = option(10, "The most results to return.", least=1, most=100)
    offset: int = option(0, "How many results to pass over.", least=0, most=1000)
    category: Category = option("general", "The kind of result.")
    mode: Literal["fast", "news", "code"] | None = option(
        None, "`fast`: the last day only, unless `max_age_days` is set. The others set `category`."
    )
    max_age_days: int | None = option(
        None, "Only the last 1, 7, 30 or 365 days.", synonyms=["max_age"], clean=_check_days
    )
    include_domains: list[str] = option(
        [], "Only these domains and their subdomains.", most=100, clean=_check_domains
    )
    exclude_domains: list[str] = option(
        [], "None of these domains or their subdomains. This wins.", most=100, clean=_check_domains
    )
    required_text: list[str] = option(
        [], "Phrases that must all be in the title or description.", most=20, clean=_check_phrases
    )
    rerank: bool = option(False, "Order by `relevance`, not as the backend did.")
    scrape: ScrapeOptions | None = option(
        None, "Scrape each result with these options; {} for the defaults."
    )
    timeout: float = option(
        30.0, "The time allowed, without scraping.", duration=True, least=0.1, most=300
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.category not in ("general", self.kind):
            raise invalid(
                f"mode={self.mode} and category={self.category} ask for different categories.",
                "Send only one of them.",
            )
        if self.scrape and self.scrape.custom_headers and not self.include_domains:
            raise invalid(
                "`custom_headers` would go to every site that the search finds.",
                "Name the sites that may have them in `include_domains`.",
            )

    @property
    def calls(self) -> int:
        """What it counts as against a key's rate."""
        return self.limit if self.scrape else 1

    @property
    def kind(self) -> Category:
        """The category, however it was asked for."""
        return self.category if self.mode is None or self.mode == "fast" else self.mode

    @property
    def period(self) -> str | None:
        """How recent results must be: "day", "week", "month" or "year"."""
        if self.max_age_days:
            return PERIODS[self.max_age_days]
        return "day" if self.mode == "fast" else None

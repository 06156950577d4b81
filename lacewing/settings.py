"""The operator's settings. Each is the environment variable `LACEWING_` plus its name."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_network
from typing import Self

from lacewing.options.declare import Options, option
from lacewing.options.schema import load
from lacewing.problems import Problem, invalid
from lacewing.urls import clean_url, host_of
from lacewing.version import VERSION

PREFIX = "LACEWING_"
_HOST_RATE = re.compile(r"(\*\.|)([^=*/@\s]+) *= *(\d*\.?\d+)(?:/([1-9]\d*))?")
# A password may hold a comma, so only one that comes before a scheme parts two proxies.
_BETWEEN_PROXIES = re.compile(r"[,\s]+(?=\w+://)")


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """A group of settings. Each part of the product declares its own."""

    @classmethod
    def from_environment(cls) -> Self:
        variables = {name: PREFIX + name.upper() for name in cls.declarations()}
        given = {name: os.environ.get(variable) or None for name, variable in variables.items()}
        try:
            return load(cls, given)
        except Problem as problem:
            detail = problem.detail
            for name, variable in variables.items():
                detail = detail.replace(f"`{name}`", variable)
            raise invalid(detail, "Correct the environment variable.") from None


def check_networks(networks: list[str]) -> list[str]:
    return [str(ip_network(network, strict=False)) for network in networks]


def parse_host_rate(text: str) -> tuple[str, float, int | None]:
    """A host or `*.domain`, its requests a second, and how many at once if that is given."""
    if found := _HOST_RATE.fullmatch(text.strip()):
        with suppress(Problem):
            host = host_of(clean_url(found[2]))
            return found[1] + host, float(found[3]), int(found[4]) if found[4] else None
    raise ValueError(
        f"has {text!r}, which should be like docs.example.com=20 or *.example.com=0/16"
    )


def check_host_rates(rates: list[str]) -> list[str]:
    return [rate for rate in rates if parse_host_rate(rate)]


def check_proxy(url: str) -> str:
    scheme, _, rest = url.strip().rpartition("://")
    try:
        if scheme.lower() not in ("socks5", "socks5h"):
            return clean_url(f"{scheme or 'http'}://{rest}")
        # The host is put in normal form as an http URL's is, which would drop a port of 80.
        normal, port = clean_url(f"http://{rest}").split("/")[2], rest.rstrip("/").endswith(":80")
        return f"{scheme.lower()}://{normal}{':80' if port else ''}"
    except Problem:
        raise ValueError(
            "must be an http, https or socks5 URL, such as http://proxy:3128"
        ) from None


def check_proxies(text: str) -> str:
    return ",".join(map(check_proxy, _BETWEEN_PROXIES.split(text.strip(", "))))


def check_address(url: str) -> str:
    try:
        if "://" in url:
            return clean_url(url).partition("?")[0]
    except Problem:
        pass
    raise ValueError("must be an http or https URL, such as http://localhost:8080")


def check_key(key: str) -> str:
    if not (key.strip().isascii() and key.strip().isprintable()):
        raise ValueError("has characters that no key has")
    return key.strip()


def check_contact(contact: str) -> str:
    contact = contact.strip()
    if not re.fullmatch(r"https?://[!-'*-~]+|(?:mailto:)?[\w.+%'-]+@[\w.-]+", contact, re.ASCII):
        raise ValueError("must be an email address or an http(s) URL, in ASCII with no brackets")
    return contact


@dataclass(frozen=True, kw_only=True)
class FetchSettings(Settings):
    allow_networks: list[str] = option(
        [], "Private networks that may be fetched, such as 10.1.0.0/16.", clean=check_networks
    )
    host_rps: float = option(4.0, "Requests a second to one host; 0 means no limit.", least=0)
    host_concurrency: int = option(4, "Requests at once to one host.", least=1)
    host_rates: list[str] = option(
        [], "Rates for named hosts, such as docs.example.com=20.", clean=check_host_rates
    )
    max_outage: float = option(
        720.0, "How long a crawl or batch waits for a site that is down.", duration=True
    )
    user_agent: str = option(f"Lacewing/{VERSION} (self-hosted crawler)", "The User-Agent header.")
    contact: str | None = option(
        None, "Your email address or URL, added to the User-Agent.", most=200, clean=check_contact
    )
    proxy_url: str | None = option(
        None, "Proxies for all fetching, used in turn.", secret=True, clean=check_proxies
    )
    proxy_dns: bool = option(False, "Leave the looking up of names to the proxy.")
    chromium: str | None = option(None, "Chromium's path, if it is not on PATH.")

    @property
    def proxy_urls(self) -> list[str]:
        return _BETWEEN_PROXIES.split(self.proxy_url) if self.proxy_url else []

    @property
    def user_agent_header(self) -> str:
        """With the contact in its closing comment, where sites' operators look for one."""
        if not self.contact:
            return self.user_agent
        if self.user_agent.endswith(")"):
            return f"{self.user_agent[:-1]}; +{self.contact})"
        return f"{self.user_agent} (+{self.contact})"

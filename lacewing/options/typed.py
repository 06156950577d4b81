"""What a caller may ask of a typed site."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

from lacewing.options.declare import Options, option
from lacewing.problems import invalid
from lacewing.urls import clean_url

MAX_BATCH = 100
_VERSION = re.compile(r"v?(\d{1,9})(?:\.[\w.+-]{1,50})?")


def major_of(version: str) -> int:
    if found := _VERSION.fullmatch(version):
        return int(found[1])
    raise ValueError("must be a version such as 1.2.0")


def _check_version(version: str) -> str:
    major_of(version.strip())
    return version.strip()


@dataclass(frozen=True, kw_only=True)
class PageChoice(Options):
    """What is asked of a page, with or without a server."""

    locale: str | None = option(None, "One of the site's locales; its first by default.", most=50)
    resources: list[str] | None = option(
        None, "Return only these of the page's resources.", least=1, most=100
    )
    version: str | None = option(
        None,
        "The site version that you expect. Another major one is refused.",
        clean=_check_version,
    )
    paginate: bool = option(False, "Follow the next pages, and join their lists.")
    max_pages: int | None = option(
        None, "The most pages to follow; 10 by default in the API.", least=1, most=100_000
    )
    timeout: float = option(
        30.0,
        "The time allowed for one page. The API begins no further page after it.",
        duration=True,
        least=0.1,
        most=300,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_pages and not self.paginate:
            raise invalid("`max_pages` applies only with `paginate`.", "Add paginate=true.")


@dataclass(frozen=True, kw_only=True)
class ExtractOptions(PageChoice):
    fresh: bool = option(False, "Fetch now, whatever is cached.")
    max_age: float | None = option(
        None, "Accept cached data up to this old, within the resource's bounds.", duration=True
    )
    accept_stale: bool = option(True, "If fetching fails, answer with older data as `stale`.")
    cursor: str | None = option(None, "Go on from an earlier answer's `pagination`.", most=20_000)


@dataclass(frozen=True, kw_only=True)
class ResourceQuery(ExtractOptions):
    """The options, side by side with the resource's own parameters."""

    others: ClassVar[str | None] = "params"

    params: dict[str, Any] = option({}, "The resource's parameters. Each may also stand by itself.")


@dataclass(frozen=True, kw_only=True)
class UrlOptions(ExtractOptions):
    fallback: bool = option(False, "If no typed site serves the URL, give its product or article.")


@dataclass(frozen=True, kw_only=True)
class ExtractRequest(UrlOptions):
    url: str | None = option(None, "A page of a typed site.", clean=clean_url)
    site: str | None = option(None, "A site's domain, in place of `url`.", most=300)
    resource: str | None = option(None, "One of that site's resources.", most=100)
    params: dict[str, Any] = option({}, "That resource's parameters.")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_subject()

    def _check_subject(self) -> None:
        if self.url is None and not (self.site and self.resource):
            raise invalid("There is nothing to extract.", "Give `url`, or `site` and `resource`.")
        if self.url and (given := self.differing_from_default("site", "resource", "params")):
            raise invalid(f"`{given[0]}` cannot be used with `url`.", "Drop one of the two.")


@dataclass(frozen=True, kw_only=True)
class ExtractCall(ExtractRequest):
    """One request, or a batch of them."""

    requests: list[dict[str, Any]] | None = option(
        None,
        "Several requests, each with these same fields. Fields beside it are their defaults.",
        least=1,
        most=MAX_BATCH,
    )

    def _check_subject(self) -> None:
        if self.requests is None:
            super()._check_subject()
        elif given := self.differing_from_default("url", "cursor"):
            raise invalid(f"`{given[0]}` cannot be used with `requests`.", "Move it into one.")


@dataclass(frozen=True, kw_only=True)
class SpiderArguments(PageChoice):
    """The `-a` arguments of a site's spider."""

    others: ClassVar[str | None] = "params"

    url: str | None = option(None, "A page of the site.", clean=clean_url)
    resource: str | None = option(None, "One of the site's resources, in place of `url`.")
    params: dict[str, Any] = option({}, "The resource's parameters. Each may also stand by itself.")


# A resource's parameter cannot have one of these names, since it stands beside them.
RESERVED_NAMES = frozenset({*ResourceQuery.declarations(), *SpiderArguments.declarations()})

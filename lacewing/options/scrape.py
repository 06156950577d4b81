"""The options of one scrape."""

import re
from base64 import b64decode
from dataclasses import dataclass
from typing import Literal

from lacewing.options.browser import BrowserOptions
from lacewing.options.declare import Options, option
from lacewing.options.reading import ReadingOptions
from lacewing.problems import Code, Problem, invalid
from lacewing.urls import clean_url

MAX_FILE_BYTES = 50 * 2**20

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_TRANSPORT_HEADERS = frozenset(
    {"host", "content-length", "transfer-encoding", "connection", "upgrade", "accept-encoding"}
)


def check_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a valid header name")
        if name.lower() in _TRANSPORT_HEADERS:
            raise ValueError(f"{name} is set by the connection and cannot be given")
        if _CONTROL_CHARACTER.search(value):
            raise ValueError(f"the value of {name} has a line break or control character")
    return headers


def check_file_size(size: int, name: str = "The file") -> None:
    if size > MAX_FILE_BYTES:
        raise Problem(Code.REQUEST_TOO_LARGE, f"{name} is over 50 MB.", hint="Give a smaller part.")


def _check_file(encoded: str) -> str:
    try:
        check_file_size(len(b64decode(encoded, validate=True)))
    except ValueError:
        raise ValueError("is not base64; to send it as it is, use multipart/form-data") from None
    return encoded


@dataclass(frozen=True, kw_only=True)
class FetchOptions(Options):
    custom_headers: dict[str, str] = option(
        {}, "Headers sent to the target's origin only.", most=50, secret=True, clean=check_headers
    )
    session: str | None = option(None, "The id of a session whose cookies to use.")
    max_age: float = option(0.0, "Accept a cached page up to this old.", duration=True)
    store_in_cache: bool = option(True, "Keep the page for later requests with `max_age`.")
    timeout: float = option(
        30.0, "The time allowed for a page, with retries.", duration=True, least=0.1, most=300
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_age and (given := self.differing_from_default("custom_headers", "session")):
            raise invalid(
                f"`max_age` cannot apply: a page fetched with `{given[0]}` is never cached.",
                "Drop `max_age`.",
            )


@dataclass(frozen=True, kw_only=True)
class ScrapeOptions(FetchOptions, BrowserOptions, ReadingOptions):
    """All that applies to one page, alone or in a job."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.session and any(action.type == "evaluate" for action in self.actions):
            raise invalid(
                "The action `evaluate` cannot be used with `session`, whose cookies it could read.",
                "Use the other actions, or send your own cookies in `custom_headers`.",
            )

    @property
    def is_private(self) -> bool:
        """Whether the result depends on who asks, and so may not be cached or shared."""
        return bool(self.custom_headers or self.session or self.actions)


@dataclass(frozen=True, kw_only=True)
class ScrapeRequest(ScrapeOptions):
    url: str | None = option(None, "The page to scrape.", clean=clean_url)
    urls: list[str] | None = option(None, "Several pages, fetched at once.", least=1, most=10)
    html: str | None = option(None, "Read this instead of fetching; `url` resolves its links.")
    file: str | None = option(
        None, "Read this file instead of fetching: an upload, or base64.", clean=_check_file
    )
    filename: str | None = option(None, "The name of `file`, which hints at its type.", most=1000)
    response_format: Literal["json", "markdown", "text", "html"] = option(
        "json", "Anything but `json` answers with that body alone."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.filename is not None and self.file is None:
            raise invalid("`filename` applies only to `file`.", "Drop `filename`.")
        if self.urls is not None:
            self._refuse_with("urls", "url", "html", "file", "response_format")
        elif self.supplied:
            name, *others = self.differing_from_default("html", "file")
            self._refuse_with(name, *others)
            if self.mode != "static":
                self._refuse_with(name, "mode", *self.browser_options_given)
            self._refuse_with(name, "custom_headers", "session", "max_age", "image_format")
        elif self.url is None:
            raise invalid("There is nothing to scrape.", "Give `url`, `urls`, `html` or `file`.")
        if self.response_format != "json":
            self._refuse_with(
                "response_format", "images", "screenshot", "extract_schema", "summary"
            )
            if self.formats not in (["markdown"], [self.response_format]):
                self._refuse_with("response_format", "formats")

    @property
    def supplied(self) -> dict[str, str]:
        """The fields that give a body to read, if one is given."""
        given = self.differing_from_default("html", "file", "filename")
        return {name: getattr(self, name) for name in given}

    def _refuse_with(self, name: str, *others: str) -> None:
        if given := self.differing_from_default(*others):
            raise invalid(f"`{given[0]}` cannot be used with `{name}`.", "Drop one of the two.")

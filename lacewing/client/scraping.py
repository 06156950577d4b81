"""Pages, maps and searches, while you wait."""

from base64 import b64encode
from collections.abc import AsyncGenerator, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from lacewing.client.answers import Event, Result
from lacewing.client.calls import Call
from lacewing.client.connection import Connected
from lacewing.client.keywords import takes
from lacewing.learning import LearnedSchema
from lacewing.options.jobs import MapRequest
from lacewing.options.learning import LearnRequest
from lacewing.options.scrape import MAX_FILE_BYTES, ScrapeOptions, ScrapeRequest, check_file_size
from lacewing.options.search import SearchRequest
from lacewing.page import Page
from lacewing.problems import invalid
from lacewing.search import SearchResults
from lacewing.site_map import SiteMap

_RULING_OUT_MAX_AGE = {
    "max_age",
    "maxAge",
    "custom_headers",
    "customHeaders",
    "session",
    "html",
    "file",
}


class Scraping(Connected):
    @takes(ScrapeOptions)
    async def scrape(self, url: str, **options: Any) -> Page:
        """Fetch and read one page."""
        return await self._connection.get(Page, _scrape("/v1/scrape", options, url=url))

    @takes(ScrapeOptions)
    async def scrape_many(self, urls: Iterable[str], **options: Any) -> list[Result]:
        """Up to ten pages side by side, in order. One that fails is not `ok`."""
        answer = await self._connection.json(_scrape("/v1/scrape", options, urls=listed(urls)))
        return list(map(Result.from_dict, answer["results"]))

    @takes(ScrapeRequest)
    async def scrape_html(self, html: str, **options: Any) -> Page:
        """Have the server read HTML that you hold. `url` resolves its links."""
        return await self._connection.get(Page, _scrape("/v1/scrape", options, html=html))

    @takes(ScrapeRequest)
    async def scrape_file(
        self, file: str | PathLike[str] | bytes | BinaryIO, **options: Any
    ) -> Page:
        """Have the server read a file: its path, its bytes, or a file that is open in binary."""
        call = _scrape("/v1/scrape", _upload(file) | options)
        return await self._connection.get(Page, call)

    @takes(ScrapeOptions)
    def scrape_events(self, url: str, **options: Any) -> AsyncGenerator[Event, None]:
        """Each stage of a scrape as it happens. The last event, `done`, holds the page."""
        call = _scrape("/v1/scrape/stream", options, url=url)
        return self._connection.events(call, resumes=False)

    @takes(MapRequest)
    async def map(self, url: str, **options: Any) -> SiteMap:
        """A site's URLs, from its sitemaps and the links on the page given."""
        call = Call("POST", "/v1/map", options | {"url": url}).once()
        return await self._connection.get(SiteMap, call)

    @takes(LearnRequest)
    async def learn(self, pages: Iterable[Mapping[str, Any]], **options: Any) -> LearnedSchema:
        """An `extract_schema` from examples, each as `{"url": ..., "values": {...}}`."""
        call = Call("POST", "/v1/learn", options | {"pages": list(pages)}).once()
        return await self._connection.get(LearnedSchema, call)

    @takes(SearchRequest)
    async def search(self, query: str, **options: Any) -> SearchResults:
        """Search the web. With `scrape`, each result has its `page` or an `error`."""
        call = Call("POST", "/v1/search", options | {"query": query}).once()
        return await self._connection.get(SearchResults, call)


def listed(urls: Iterable[str]) -> list[str]:
    """A list, since a retry could not read a generator again. One URL is not its letters."""
    return [urls] if isinstance(urls, str) else list(urls)


def _upload(file: str | PathLike[str] | bytes | BinaryIO) -> dict[str, Any]:
    if isinstance(file, str | PathLike):
        try:
            with Path(file).open("rb") as opened:
                return _upload(opened)
        except OSError as error:
            detail = f"{str(file)[:200]!r} cannot be read: {error.strerror}."
            raise invalid(detail, "Give a file's path, or use `scrape` for a URL.") from None
    data = file if isinstance(file, bytes | bytearray) else file.read(MAX_FILE_BYTES + 1)
    if isinstance(data, str):
        raise invalid("The file is open as text.", 'Open it with "rb".')
    check_file_size(len(data))
    name = getattr(file, "name", None)
    named = {"filename": Path(name).name} if isinstance(name, str) else {}
    return named | {"file": b64encode(data).decode()}


def _scrape(path: str, options: dict[str, Any], **subject: Any) -> Call:
    if options.keys() & {"response_format", "responseFormat"}:
        raise invalid("`response_format` cannot apply: the answer is a page.", "Use `formats`.")
    fields = options | subject
    if options.get("actions"):
        # One may submit a form, which must not happen twice. Without a key it is not repeated.
        return Call("POST", path, fields)
    return Call("POST", path, fields, cacheable=not fields.keys() & _RULING_OUT_MAX_AGE).once()

"""One page through the engine: its request, and the callback that reads its response."""

from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapy.http import Response

from crawler.callbacks import Answer, Output
from crawler.copying import updated
from crawler.fetching.origins import split_credentials
from crawler.fetching.responses import check_is_whole_page, plain_headers, retry_after
from crawler.fetching.state import Fetch
from crawler.scraping.modes import Modes
from crawler.scraping.reader import PageReader
from crawler.scraping.results import NotModified, Scraped
from crawler.sessions import Session
from lacewing.problems import Code, Problem
from lacewing.reading.extras.masking import redact
from lacewing.reading.scripted import keeping_route
from lacewing.reading.source import Source
from lacewing.scrubbing import hide, quotable_secrets
from lacewing.urls import clean_url, origin_of

if TYPE_CHECKING:
    from crawler.crawling.window import Window

# Given the page or why there is none, it yields the items and requests.
PageCallback = Callable[[Scraped | Exception], AsyncIterator[Any]]

_MAY_DIFFER_IN_A_BROWSER = (Code.UNREACHABLE, Code.REDIRECT_LOOP)


async def crawl_page(
    url: str,
    reader: PageReader,
    callback: PageCallback,
    output: Output,
    depth: int = 0,
    window: "Window | None" = None,
) -> None:
    options, fetch = reader.options, reader.fetch
    try:
        asked = _source_for(url, fetch)
        reader.check_has_model()
        # Fail before the site is asked, unless the static page would do.
        if options.always_renders:
            is_needed = options.mode == "dynamic" or bool(options.browser_options_given)
            reader.check_can_render(needs_chromium=is_needed)
    except Problem as problem:
        fetch.release_permit(output.limiter)
        return await output.process(callback(problem))

    async def parse(answer: Answer) -> AsyncIterator[Any]:
        page: Scraped | Exception
        if window:
            await window.start_reading(answer, fetch)
        try:
            page = await _read(asked, answer, reader)
            if "json" in options.formats:
                page = replace(page, reading=await reader.with_json(page.source, page.reading))
        except Exception as error:
            page = _without_secrets(error, url, reader)
            if fetch.warning and isinstance(page, Problem):
                page.hint = f"{page.hint} {fetch.warning}"
        finally:
            if window:
                window.end_reading()
        async for result in callback(page):
            yield result

    reader.announce("resolve", "Fetching over plain HTTP")
    return await output.crawl(url, fetch, parse, depth)


def _source_for(typed: str, fetch: Fetch) -> Source:
    """All that is known of a page before it is fetched."""
    url, credentials = split_credentials(clean_url(typed))
    # Images and scripts on the page's own origin need the page's credentials too.
    if credentials and fetch.origin in (None, origin_of(url)):
        fetch.headers = {**credentials, **fetch.headers}
    selector = fetch.cookies.logged_in_selector if isinstance(fetch.cookies, Session) else None
    return Source(
        body=b"",
        url=url,
        requested_url=url,
        strategy="static",
        logged_in_selector=selector,
        may_match_nothing=fetch.may_match_nothing,
    )


async def _read(asked: Source, answer: Answer, reader: PageReader) -> Scraped:
    modes = Modes(reader)
    if not isinstance(answer, Response):
        may_differ = isinstance(answer, Problem) and answer.code in _MAY_DIFFER_IN_A_BROWSER
        if reader.options.mode != "union" or not may_differ:
            raise answer
        return Scraped(*await modes.without_static(asked, answer), {})
    if answer.status == 304 and answer.url in reader.fetch.validators:
        raise NotModified(answer.url)
    check_is_whole_page(answer)
    headers = plain_headers(answer)
    source = updated(
        asked,
        body=answer.body,
        url=keeping_route(asked.url or "", answer.url, any_fragment=reader.fetch.is_route),
        content_type=headers.get("content-type"),
        status=answer.status,
    )
    try:
        return Scraped(*await modes.finish(source, answer), headers, _cookies_sent(answer))
    except Problem as problem:
        if answer.status >= 400 and (seconds := retry_after(answer)) is not None:
            problem.retry_after = max(1, round(seconds))
        raise


def _cookies_sent(answer: Response) -> str:
    sent = answer.request and answer.request.headers.get(b"Cookie")
    return sent.decode("latin-1") if sent else ""


def _without_secrets(error: Exception, url: str, reader: PageReader) -> Exception:
    """A refusal quotes the site, which may have quoted what we sent it."""
    if isinstance(error, Problem):
        cookies = " ".join(f"{cookie.name}={cookie.value}" for cookie in reader.fetch.cookies)
        sent = [*reader.fetch.headers.values(), cookies]
        error.detail = hide(error.detail, quotable_secrets(reader.options, url, sent))
        # What a caller's script throws may quote the page.
        if reader.options.redact_pii and error.code is Code.ACTION_FAILED:
            error.detail = redact(error.detail)
    return error

"""What `mode` means: when a fetched page goes on to the browser, and what if that fails."""

import logging
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from scrapy.http import HtmlResponse, Response

from crawler.fetching.responses import check_is_whole_page, plain_headers
from crawler.scraping.reader import PageReader
from lacewing.problems import Problem
from lacewing.reading.refusals import ScriptShell
from lacewing.reading.resolving import in_words, is_wall
from lacewing.reading.scripted import PartlyScripted
from lacewing.reading.source import EmptyPage, Reading, Rendering, Source

if TYPE_CHECKING:
    from crawler.browser.page_load import RenderedPage

# Errors that a login or the browser's own request may get past. Any other is the answer.
_WORTH_RENDERING = (401, 403)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Modes:
    reader: PageReader

    async def finish(self, static: Source, response: Response) -> tuple[Source, Reading]:
        """Read what was fetched, with or without the browser. The source is the one read."""
        try:
            return await self._in_mode(static, response)
        except EmptyPage as empty:
            is_for_browser = isinstance(empty, ScriptShell) or self.reader.options.always_renders
            if is_for_browser or not empty.frames or self.reader.fetch.follows_frames:
                raise
            if len(empty.frames) == 1:
                return await self._only_frame(static, empty.frames[0])
            if self.reader.options.mode == "static":
                raise
        return await self._with_browser(static, response, merges=False)

    async def _only_frame(self, static: Source, url: str) -> tuple[Source, Reading]:
        """A page that is one frame is read like a redirect to it."""
        fetch = self.reader.fetch
        own = replace(fetch, hops=[], redirected_from=[], attempt=1, last_failure=None)
        response = await self.reader.download(url, own)
        check_is_whole_page(response)
        source = replace(
            static,
            body=response.body,
            url=response.url,
            content_type=plain_headers(response).get("content-type"),
            status=response.status,
        )
        return await self._in_mode(source, response)

    async def _in_mode(self, static: Source, response: Response) -> tuple[Source, Reading]:
        options = self.reader.options
        if options.mode == "static" or not _can_be_rendered(response):
            if options.always_renders:
                error = "Only HTML is rendered, so this was read without the browser."
                static = replace(static, render_error=error)
            return static, await self.reader.read(static)
        if options.always_renders:
            first = None if is_wall(static) else response
            return await self._with_browser(static, first, merges=options.mode == "union")
        try:
            reading = await self.reader.read(static, may_render=True)
        except ScriptShell as shell:
            merges = isinstance(shell, PartlyScripted)
        else:
            return await self._by_template(static, response, reading)
        return await self._with_browser(static, response, merges=merges)

    async def _by_template(
        self, static: Source, response: Response, reading: Reading
    ) -> tuple[Source, Reading]:
        """The static reading, unless scripts are seen to add to pages like this one."""
        fetch = self.reader.fetch
        if not ((evidence := fetch.templates) and (template := evidence.template_of(reading))):
            return static, reading
        async with evidence.turn_to_sample(template, fetch) as is_sample:
            if is_sample:
                sample = await self._sample(static, response)
                evidence.record(template, reading, sample[1] if sample else None)
                # One whose data failed proves nothing, and must not pass for whole.
                if sample and (template.needs_browser or _is_incomplete(sample[0])):
                    return sample
        if template.needs_browser:
            return await self._with_browser(static, response, merges=True)
        return static, reading

    async def _sample(self, static: Source, response: Response) -> tuple[Source, Reading] | None:
        """Whatever goes wrong with it, the page has been read already."""
        try:
            page = await self.reader.render(static.url or "", response)
            if page.has_navigated:
                return None
            source = _rendered(static, page, static, merges=True)
            return source, await self.reader.read(source)
        except Exception as error:
            logger.info("A sample could not be rendered: %s", type(error).__name__)
            return None

    async def without_static(self, asked: Source, failure: Exception) -> tuple[Source, Reading]:
        """For a union whose plain fetch failed. If the browser fails too, that cause stands."""
        try:
            page = await self.reader.render(asked.url or "", None)
        except Problem:
            raise failure from None
        source = _rendered(asked, page, None, merges=False)
        source = replace(source, render_error=f"Without the browser: {failure}")
        return source, await self.reader.read(source)

    async def _with_browser(
        self, static: Source, first: Response | None, *, merges: bool
    ) -> tuple[Source, Reading]:
        try:
            page = await self.reader.render(static.url or "", first)
        except Problem as failure:
            if self.reader.options.mode == "dynamic" or self.reader.options.browser_options_given:
                raise
            return await self._fall_back(static, failure)
        # What the browser has gone on to is another page, of which the static side knows nothing.
        has_moved = page.has_navigated or (self.reader.options.actions and page.url != static.url)
        source = _rendered(static, page, None if has_moved else static, merges and not has_moved)
        return source, await self.reader.read(source)

    async def _fall_back(self, static: Source, failure: Problem) -> tuple[Source, Reading]:
        source = replace(static, render_error=in_words(failure))
        try:
            return source, await self.reader.read(source)
        except EmptyPage:
            raise failure from None


def _is_incomplete(source: Source) -> bool:
    return bool(source.rendering and source.rendering.incomplete)


def _can_be_rendered(response: Response) -> bool:
    if response.status >= 400:
        return response.status in _WORTH_RENDERING
    return isinstance(response, HtmlResponse)


def _rendered(asked: Source, page: "RenderedPage", static: Source | None, merges: bool) -> Source:
    return replace(
        asked,
        body=page.html,
        url=page.url,
        content_type="text/html",
        status=page.status,
        strategy="union" if merges else "dynamic",
        rendering=Rendering(
            static,
            page.screenshot,
            page.warnings,
            str(page.failure) if page.failure else None,
            page.script_results,
        ),
    )

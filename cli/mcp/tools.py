"""The tools. A method's docstring is what the model reads about it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from cli.local.searching import search_output
from cli.mcp import arguments, sections, wording
from cli.mcp.engine import Crawl, CrawlState, Engine
from cli.mcp.parts import LongAnswers
from lacewing.options.declare import Options
from lacewing.options.learning import LearnRequest
from lacewing.options.schema import load, snake_case
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.search import SearchRequest
from lacewing.options.typed import ExtractRequest
from lacewing.page import Screenshot
from lacewing.problems import Problem, invalid

_MOST_RESULTS_AT_ONCE = 25
_READING = [
    "mode",
    "link_targets",
    "only_main_content",
    "include_selectors",
    "keep_selectors",
    "exclude_selectors",
]
_SCOPE = ["limit", "max_depth", "include_paths", "exclude_paths", "whole_site", "include_pdfs"]
_SCOPE += ["include_subdomains", "include_documents", "include_noindex", "languages"]
_DATA = ["extract_schema", "formats", "json_schema", "json_prompt"]
_FILTERS = ["category", "max_age_days", "include_domains", "exclude_domains"]


@dataclass(frozen=True)
class ToolResult:
    text: str
    screenshot: Screenshot | None = None
    is_error: bool = False


@dataclass(frozen=True)
class Tool:
    """Of the fields of `kind`, only those `offered` are shown to the model and accepted."""

    method: Callable[..., Awaitable[ToolResult]]
    kind: type[Options]
    offered: Sequence[str]
    read_only: bool

    def load(self, given: dict[str, Any]) -> Options:
        for name in given:
            if snake_case(name) not in self.offered:
                known = ", ".join(self.offered) or "none"
                raise invalid(f"Unknown argument `{name[:100]}`.", f"The arguments are: {known}.")
        return load(self.kind, given)


Method = TypeVar("Method", bound=Callable[..., Awaitable[ToolResult]])
TOOLS: dict[str, Tool] = {}


def _tool(*offered: str, read_only: bool = True) -> Callable[[Method], Method]:
    def register(method: Method) -> Method:
        TOOLS[method.__name__] = Tool(method, method.__annotations__["given"], offered, read_only)
        return method

    return register


class Toolbox:
    """Runs each tool on an engine."""

    def __init__(self, engine: Engine, part_size: int, outputs: dict[str, Path]) -> None:
        # What `crawl -o` wrote and the user has let the model search, by name.
        self.outputs = outputs
        self._engine = engine
        self._parts = LongAnswers(part_size)

    async def call(self, tool: Tool, given: dict[str, Any]) -> ToolResult:
        try:
            answer = await tool.method(self, tool.load(given))
        except Problem as problem:
            answer = ToolResult(wording.problem(problem), is_error=True)
        return ToolResult(self._parts.first_of(answer.text), answer.screenshot, answer.is_error)

    @_tool(
        "url", "question", *_READING, "wait_for", *_DATA, "include_links", "screenshot", "timeout"
    )
    async def scrape(self, given: arguments.ScrapeArguments) -> ToolResult:
        """Read one web page or document as Markdown, without its menus and ads. Scripts are run
        if the page needs them. With `extract_schema`, only those fields come back, as JSON.
        For a long page, give a `question` or a URL with a #fragment, and get only those sections.
        """
        fragment = given.url.partition("#")[2]
        plain: ScrapeOptions = given
        data = given.differing_from_default(*_DATA)
        if given.question and data:
            raise invalid(f"`question` cannot be used with `{data[0]}`.", "Drop one of the two.")
        if given.question:
            page = await self._engine.scrape(given.url, replace(plain, formats=["chunks"]))
            found = await asyncio.to_thread(sections.answering, page, given.question)
            text = f"{wording.page(page)}\n\n{wording.passages(found)}"
            return ToolResult(text, page.screenshot)
        # After "/" or "!", a fragment is a script's route to a whole page.
        if fragment[:1] not in ("", "/", "!") and not data:
            asked = replace(plain, formats=["markdown", "chunks", "raw_html"])
            page = sections.narrowed(await self._engine.scrape(given.url, asked), fragment)
        else:
            page = await self._engine.scrape(given.url, given)
        return ToolResult(wording.page(page), page.screenshot)

    @_tool("pages", "mode", "timeout")
    async def learn(self, given: LearnRequest) -> ToolResult:
        """Get an `extract_schema` for a site's pages from the values that one or two of them
        have, such as {"price": "18.75"}. Then pass it to scrape for the others."""
        return ToolResult(wording.learned(await self._engine.learn(given)))

    @_tool("url", "search", "limit", "include_subdomains", "timeout")
    async def map(self, given: arguments.MapArguments) -> ToolResult:
        """List a site's URLs without reading its pages. To find something on a known site, this
        and then scrape is quicker than a crawl."""
        return ToolResult(wording.site_map(await self._engine.map(given)))

    @_tool("url", *_SCOPE, "paginate", "typed", *_READING, *_DATA, "wait", read_only=False)
    async def crawl(self, given: arguments.CrawlArguments) -> ToolResult:
        """Start reading the pages under a URL's folder, following links and sitemaps. It answers
        with an id and counts. Then ask search_crawl; crawl_results has the whole pages."""
        return await _status(await self._engine.start_crawl(given), given.wait)

    @_tool("id", "wait")
    async def crawl_status(self, given: arguments.CrawlStatus) -> ToolResult:
        """Wait for a crawl to end, and see how far it has come."""
        return await _status(await self._engine.crawl(given.id), given.wait)

    @_tool("id", "start")
    async def crawl_results(self, given: arguments.CrawlResults) -> ToolResult:
        """Read a crawl's pages as Markdown, as many as fit, even while it runs. Pages that failed
        are there too, with the cause."""
        crawl = await self._engine.crawl(given.id)
        state = await crawl.state()
        stored = state.completed + state.failed
        if given.start > stored:
            raise invalid(f"The crawl has {stored} results.", "Give a smaller `start`.")
        lines = await crawl.results(given.start, _MOST_RESULTS_AT_ONCE)
        shown: list[str] = []
        text = _results_text(state, given.start, shown)
        for number, line in enumerate(lines[: stored - given.start], given.start + 1):
            shown.append(wording.result(number, line))
            longer = _results_text(state, given.start, shown)
            if len(shown) > 1 and len(longer) > self._parts.size:
                break
            text = longer
        return ToolResult(text)

    @_tool("id", "query", "limit")
    async def search_crawl(self, given: arguments.CrawlSearch) -> ToolResult:
        """Find the sections of a crawl's pages that answer a question, each with a URL to cite.
        If they miss, ask again in the words that the site would use."""
        if output := self.outputs.get(given.id):
            found = await asyncio.to_thread(search_output, output, given)
        else:
            found = await (await self._engine.crawl(given.id)).search(given)
        return ToolResult(wording.passages(found))

    @_tool("id", read_only=False)
    async def cancel_crawl(self, given: arguments.CrawlId) -> ToolResult:
        """Stop a crawl. The pages read so far stay."""
        crawl = await self._engine.crawl(given.id)
        await crawl.cancel()
        return ToolResult(wording.crawl(await crawl.state()))

    @_tool("query", "limit", "offset", *_FILTERS)
    async def search(self, given: SearchRequest) -> ToolResult:
        """Search the web, for titles, URLs and short texts. Read a result with scrape."""
        return ToolResult(wording.search(await self._engine.search(given)))

    @_tool(
        "url", "site", "resource", "params", "locale", "paginate", "max_pages", "cursor", "fallback"
    )
    async def extract(self, given: ExtractRequest) -> ToolResult:
        """Get validated JSON from one of the sites in list_sites, by `url`, or by `site`,
        `resource` and `params`. With `fallback`, any other URL gives its product or article."""
        extraction = await self._engine.extract(given)
        if extraction.data is None and extraction.error:
            raise Problem.from_dict(extraction.error)
        return ToolResult(wording.extraction(extraction))

    @_tool()
    async def list_sites(self, given: Options) -> ToolResult:
        """List the sites that extract knows, with their resources and parameters."""
        return ToolResult(wording.sites(await self._engine.sites()))

    @_tool("id", "part")
    async def read_part(self, given: arguments.PartArguments) -> ToolResult:
        """Read on in an answer that came in parts. Nothing is fetched again."""
        return ToolResult(self._parts.part(given.id, given.part))


async def _status(crawl: Crawl, wait: float) -> ToolResult:
    state = await crawl.state(wait)
    text = wording.crawl(state)
    if state.stop_reason is None or state.completed:
        return ToolResult(text, is_error=state.error is not None)
    # With no page at all, the cause is in the first result.
    causes = [wording.problem(line.error) for line in await crawl.results(0, 1) if line.error]
    return ToolResult("\n".join([text, *causes]), is_error=True)


def _results_text(state: CrawlState, start: int, shown: list[str]) -> str:
    end = start + len(shown)
    has_more = state.stop_reason is None or end < state.completed + state.failed
    onward = f"After these, call again with start {end}." if has_more else "No more follow these."
    return "\n\n".join([f"{wording.crawl(state)}\nResults here: {len(shown)}. {onward}", *shown])

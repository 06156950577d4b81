"""Gives a page its `json`: by selectors if its crawl has learnt them, or else from the model."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from crawler.fetching.state import Fetch
from crawler.model import tasks
from crawler.model.chat import BadAnswer, Chat
from crawler.model.memory import TemplateMemory
from crawler.resources import Resources
from lacewing.options.scrape import ScrapeOptions
from lacewing.page import Page
from lacewing.problems import Code, Problem
from lacewing.reading.extras.masking import redact_page
from lacewing.reading.source import Reading, Source, UnreadPage

Result = TypeVar("Result")

# After so many fruitless questions, pages stop waiting for each other's answers.
_PATIENCE = 4
_TRIES = 2


@dataclass(frozen=True)
class JsonFiller:
    resources: Resources
    options: ScrapeOptions
    fetch: Fetch
    source: Source

    async def fill(self, reading: Reading) -> Reading:
        page, memory = reading.page, self.fetch.json_memory
        try:
            page = await (self._in_crawl(page, memory) if memory else self._by_model(page))
        except Problem as problem:
            unread = UnreadPage(
                problem.code, problem.detail, hint=problem.hint, retryable=problem.retryable
            )
            unread.links = reading.links
            raise unread from None
        return replace(reading, page=page)

    async def _in_crawl(self, page: Page, memory: TemplateMemory) -> Page:
        tried = b""
        while True:
            is_new, tried = memory.templates != tried, memory.templates
            if is_new and (filled := await self._by_selectors(page, tried)):
                return filled
            async with self._turn(memory):
                if memory.fruitless >= _PATIENCE:
                    break
                if memory.templates == tried:
                    memory.fruitless += 1
                    return await self._learn(await self._by_model(page), memory)
        page = await self._by_model(page)
        async with self._turn(memory):
            return await self._learn(page, memory)

    @asynccontextmanager
    async def _turn(self, memory: TemplateMemory) -> AsyncIterator[None]:
        """The wait for another page's answer is not out of this page's time."""
        asked = time.monotonic()
        async with memory.turn():
            self.fetch.waited += time.monotonic() - asked
            yield

    async def _by_selectors(self, page: Page, templates: bytes) -> Page | None:
        if not (found := await self._run(tasks.read_by_selectors, templates, *self._subject)):
            return None
        if self.options.redact_pii:
            found = found._replace(value=redact_page(Page(url=None, json=found.value)).json)
        return replace(
            page, json=found.value, json_source="selectors", json_unverified=found.assumed
        )

    async def _learn(self, page: Page, memory: TemplateMemory) -> Page:
        task = partial(tasks.learn_from, memory.templates, *self._subject, page.json)
        # The page has its answer, whatever comes of this.
        with suppress(Problem):
            memory.templates, has_helped = await self.resources.pool.run(task, self.fetch.timeout)
            memory.fruitless = 0 if has_helped else memory.fruitless
        return page

    async def _by_model(self, page: Page) -> Page:
        settings = self.resources.model
        text = await self._run(tasks.text_for_model, *self._subject, settings.model_max_chars)
        answer, unverified = await self._valid_answer(Chat(settings, self.options, text.text), text)
        warnings = list(page.warnings)
        if text.is_cut:
            warnings.append(f"json: the model saw only the first {len(text.text):,} characters.")
        if unverified:
            warnings.append(f"json: not found on the page: {', '.join(unverified[:10])}.")
        return replace(
            page, json=answer, json_source="model", json_unverified=unverified, warnings=warnings
        )

    async def _valid_answer(self, chat: Chat, text: tasks.PageText) -> tuple[Any, list[str]]:
        fault = None
        for _ in range(_TRIES):
            try:
                async with asyncio.timeout(self.fetch.remaining):
                    answer = await chat.ask(fault)
            except TimeoutError:
                detail = f"The model did not answer within `timeout`, {self.fetch.timeout:.3g} s."
                raise Problem(Code.MODEL_FAILED, detail, hint="Raise `timeout`.") from None
            except BadAnswer as error:
                fault = str(error)
                continue
            fault, unverified = await self._run(tasks.judge, answer, text, self.options)
            if not fault:
                return answer, unverified
        raise Problem(Code.MODEL_INVALID, f"The model's answer was refused twice: {fault}.")

    @property
    def _subject(self) -> tuple[Source, ScrapeOptions]:
        return self.source, self.options

    async def _run(self, step: Callable[..., Result], *arguments: Any) -> Result:
        pool = self.resources.urgent_untrusted if self.fetch.urgent else self.resources.untrusted
        return await pool.run(partial(step, *arguments), self.fetch.remaining, "`json_schema`")

"""Typed sites: their data, and what is installed."""

from collections.abc import AsyncGenerator, Iterable, Mapping
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import httpx

from lacewing.client.calls import Call, path_of
from lacewing.client.connection import Connected
from lacewing.client.failures import json_of
from lacewing.client.keywords import takes
from lacewing.decoding import build
from lacewing.extraction import Extraction
from lacewing.options.typed import MAX_BATCH, ExtractOptions, ResourceQuery, UrlOptions
from lacewing.problems import Problem
from lacewing.site_index import SchemaInfo, SchemaProvider, SiteDetail, SiteList

# A URL, or the fields of a request: `site`, `resource`, `params` and any option.
Subject = str | Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class _ManyKeywords(UrlOptions):
    # Each request counts against the key's rate, so a low rate needs smaller batches.
    batch_size: int = MAX_BATCH


class TypedSites(Connected):
    @takes(UrlOptions)
    async def extract(self, url: str, **options: Any) -> Extraction:
        """The typed data of a page. An answer with no data is raised as its problem."""
        return await self._connection.read(_extract(options | {"url": url}), _with_data)

    @takes(ResourceQuery)
    async def extract_resource(self, site: str, resource: str, **options: Any) -> Extraction:
        """One of a site's resources, by its `params`."""
        call = Call("GET", path_of("sites", site, resource), options).once()
        return await self._connection.read(call, _with_data)

    @takes(ExtractOptions)
    async def extract_pages(
        self, subject: Subject, **options: Any
    ) -> AsyncGenerator[Extraction, None]:
        """Each page of a list, to its end. The next is fetched only when you ask for it."""
        call = _extract(options | _fields_of(subject))
        seen = set()
        # Past its end, a list may link or redirect to a page that has been read.
        while (extraction := await self._connection.read(call, _with_data)).url not in seen:
            seen.add(extraction.url)
            yield extraction
            if not (cursor := extraction.pagination and extraction.pagination.cursor):
                return
            call = call.with_fields(cursor=cursor)

    @takes(_ManyKeywords)
    async def extract_many(
        self, subjects: Iterable[Subject], **options: Any
    ) -> AsyncGenerator[Extraction, None]:
        """An answer for each of any number, in order. One that fails has an `error`, no `data`."""
        size = max(1, options.pop("batch_size", MAX_BATCH))
        waiting = map(_fields_of, [subjects] if isinstance(subjects, str | Mapping) else subjects)
        while batch := list(islice(waiting, size)):
            for extraction in await self._extract_batch(_extract(options), batch):
                yield extraction

    async def sites(self) -> SiteList:
        """The installed sites with their resources, and any that failed to load."""
        return await self._connection.get(SiteList, Call("GET", "/v1/sites"))

    async def site(self, domain: str) -> SiteDetail:
        """A site's schemas, locales and limits, and how its latest extractions went."""
        return await self._connection.get(SiteDetail, Call("GET", path_of("sites", domain)))

    async def schemas(self) -> list[SchemaInfo]:
        """The types that the sites provide."""
        answer = await self._connection.json(Call("GET", "/v1/schemas"))
        return build(list[SchemaInfo], answer["schemas"])

    async def schema(self, name: str, *, site: str | None = None) -> dict[str, Any]:
        """A type's JSON Schema. `site` says whose, where several have one of that name."""
        return await self._connection.json(Call("GET", path_of("schemas", name), {"site": site}))

    async def schema_sites(self, name: str) -> list[SchemaProvider]:
        """The resources that provide a type."""
        answer = await self._connection.json(Call("GET", path_of("schemas", name, "sites")))
        return build(list[SchemaProvider], answer["sites"])

    async def _extract_batch(self, call: Call, batch: list[dict[str, Any]]) -> list[Extraction]:
        """Only the slots whose failure is retryable are sent again."""
        connection = self._connection
        answers: dict[int, Extraction] = {}
        due = list(range(len(batch)))
        for attempt in count():
            answer = await connection.json(call.with_fields(requests=[batch[at] for at in due]))
            answers.update(zip(due, build(list[Extraction], answer["results"]), strict=True))
            pauses = {
                at: pause
                for at in due
                if (problem := _failure(answers[at]))
                and (pause := connection.policy.pause(problem, call, attempt))
            }
            if not (due := list(pauses)):
                break
            await connection.transport.sleep(max(pauses.values()))
        return list(answers.values())


def _extract(fields: dict[str, Any]) -> Call:
    return Call("POST", "/v1/extract", fields).once()


def _fields_of(subject: Subject) -> dict[str, Any]:
    return {"url": subject} if isinstance(subject, str) else dict(subject)


def _failure(extraction: Extraction) -> Problem | None:
    has_failed = extraction.data is None and extraction.error
    return Problem.from_dict(has_failed) if has_failed else None


def _with_data(response: httpx.Response) -> Extraction:
    extraction = build(Extraction, json_of(response))
    if problem := _failure(extraction):
        raise problem
    return extraction

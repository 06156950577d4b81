"""The page cache, for a batch with `max_age`."""

import asyncio
from typing import Any

import orjson

from lacewing.options.scrape import ScrapeOptions
from worker.accounts.payer import Payer
from worker.backend import Backend
from worker.scrapes.cache import CacheSettings, PageCache
from worker.scrapes.kept_pages import KeptPages


class CachedPages:
    def __init__(self, backend: Backend, payer: Payer, options: ScrapeOptions) -> None:
        cache = PageCache(backend.redis, CacheSettings.from_environment())
        self._kept = KeptPages(cache, payer, options)

    async def get(self, url: str) -> dict[str, Any] | None:
        page = await asyncio.to_thread(self._kept.get, self._kept.key(url))
        return orjson.loads(page) if page else None

    async def put(self, url: str, page: dict[str, Any]) -> None:
        await asyncio.to_thread(self._kept.put, self._kept.key(url), orjson.dumps(page))

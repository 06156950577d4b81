"""The page cache as scrapes and batches use it: what a page is kept under, and when."""

import asyncio
from dataclasses import dataclass
from typing import Any

import orjson

from lacewing.options.schema import dump
from lacewing.options.scrape import ScrapeOptions
from lacewing.times import iso_time
from lacewing.urls import without_credentials
from worker.accounts.payer import Payer
from worker.backend import Backend
from worker.scrapes.cache import CacheSettings, PageCache, key_of

_NOT_IN_THE_RESULT = ("max_age", "store_in_cache", "timeout")


@dataclass(frozen=True)
class KeptPages:
    """One payer's pages, as these options read them."""

    cache: PageCache
    payer: Payer
    options: ScrapeOptions

    def key(self, url: str) -> str | None:
        """None for a page that may not be cached or shared."""
        if self.options.is_private or without_credentials(url) != url:
            return None
        given = dump(self.options, ScrapeOptions)
        affecting = {name: value for name, value in given.items() if name not in _NOT_IN_THE_RESULT}
        return key_of("page", self.payer.account, self.payer.may_render, url, affecting)

    def get(self, key: str | None) -> bytes | None:
        max_age = self.options.max_age
        if not (key and max_age and (cached := self.cache.get(key, max_age))):
            return None
        marks = {"cached": True, "cached_at": iso_time(cached.kept_at), "credits": 0}
        return orjson.dumps(orjson.loads(cached.body) | marks)

    def put(self, key: str | None, page: bytes) -> None:
        # A page that lacks what the browser or OCR would have added must not stand in for it whole.
        if key and self.options.store_in_cache and not _lacks_some(page):
            self.cache.put(key, page)


class CachedPages:
    """`KeptPages` on the event loop, for a batch with `max_age`."""

    def __init__(self, backend: Backend, payer: Payer, options: ScrapeOptions) -> None:
        cache = PageCache(backend.redis, CacheSettings.from_environment())
        self._kept = KeptPages(cache, payer, options)

    async def get(self, url: str) -> dict[str, Any] | None:
        page = await asyncio.to_thread(self._kept.get, self._kept.key(url))
        return orjson.loads(page) if page else None

    async def put(self, url: str, page: dict[str, Any]) -> None:
        await asyncio.to_thread(self._kept.put, self._kept.key(url), orjson.dumps(page))


def _lacks_some(page: bytes) -> bool:
    """The search spares most pages the parsing, but also finds a nested field of that name."""
    signs = ("render_error", "partial")
    return any(f'"{name}":'.encode() in page and orjson.loads(page).get(name) for name in signs)

"""Copying cookies and storage between a fetch's jar and its tab."""

from contextlib import suppress
from http.cookiejar import CookieJar
from typing import Any, cast
from urllib.parse import urlsplit

from playwright.async_api import Error

from crawler.browser.tab import Tab
from crawler.sessions import CookieRecord, Session, jar_cookie, record_of


class StorageSync:
    """Only changes are saved back, so that a job's tabs do not undo each other's."""

    def __init__(self, tab: Tab, jar: CookieJar) -> None:
        self._tab = tab
        self._context = tab.page.context
        self._jar = jar
        self._before: dict[tuple[str, ...], CookieRecord] = {}
        self._is_loaded = False

    async def load(self, url: str) -> None:
        jar, is_clean = self._jar, self._tab.owner is None
        self._tab.owner = jar
        if isinstance(jar, Session) and jar.origins and is_clean:
            await self._context.set_storage_state(cast(Any, {"origins": jar.origins}))
        # A batch's jar has the cookies of all its hosts, and a login may span several.
        host = urlsplit(url).hostname or ""
        records = [record_of(cookie, host) for cookie in jar]
        if not isinstance(jar, Session):
            records = [
                one for one in records if f".{host}".endswith(f".{one['domain'].lstrip('.')}")
            ]
        if records:
            await self._add(records)
        if records or not is_clean:
            self._before = await self._cookies()
        self._is_loaded = True

    async def save(self) -> None:
        # What never reached the tab would be taken for deleted.
        if not self._is_loaded:
            return
        jar, after = self._jar, await self._cookies()
        for key in self._before.keys() - after.keys():
            gone = jar_cookie(self._before[key])
            with suppress(KeyError):
                jar.clear(gone.domain, gone.path, gone.name)
        for key, cookie in after.items():
            if cookie != self._before.get(key):
                jar.set_cookie(jar_cookie(cookie))
        if isinstance(jar, Session) and jar.is_saved:
            state = await self._context.storage_state(indexed_db=True)
            jar.origins = cast(Any, state["origins"])

    async def _add(self, records: list[CookieRecord]) -> None:
        """Chromium refuses a whole list for one cookie that it would not take."""
        try:
            await self._context.add_cookies(cast(Any, records))
        except Error:
            if self._tab.is_lost:
                raise
            if half := len(records) // 2:
                await self._add(records[:half])
                await self._add(records[half:])

    async def _cookies(self) -> dict[tuple[str, ...], CookieRecord]:
        found = cast(list[CookieRecord], await self._context.cookies())
        return {(one["domain"], one["path"], one["name"]): one for one in found}

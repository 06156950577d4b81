"""What typed sites share through Redis: their pages' records, and the secret of their cursors."""

from functools import cache
from secrets import token_bytes
from typing import cast

import redis

from sites.catalog.entries import Address, SiteEntry
from sites.envelopes.cursors import Cursors
from sites.envelopes.records import Record
from worker.scrapes.cache import CacheSettings, PageCache, key_of

_SECRET_KEY = "lw:typed:cursor_secret"
# Long past any TTL, since old data is what `stale` answers with.
_KEEP_SECONDS = 90 * 86_400


class RecordCache:
    """Shared by all accounts, since a typed site is fetched with nobody's credentials."""

    def __init__(self, client: redis.Redis) -> None:
        self._cache = PageCache(client, CacheSettings.from_environment(), "typed", _KEEP_SECONDS)

    def get(self, site: SiteEntry, address: Address) -> Record | None:
        encoded = self._cache.latest(page_key(site, address))
        return Record.decode(encoded) if encoded else None

    def put(self, site: SiteEntry, address: Address, record: Record) -> None:
        self._cache.put(page_key(site, address), record.encode())


def page_key(site: SiteEntry, address: Address) -> str:
    return key_of(site.domain, site.revision, address)


@cache
def shared_cursors(client: redis.Redis) -> Cursors:
    def stored_secret() -> bytes:
        client.setnx(_SECRET_KEY, token_bytes(32))
        return cast(bytes, client.get(_SECRET_KEY))

    return Cursors(stored_secret)

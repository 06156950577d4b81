"""Recently scraped pages, compressed, within a byte budget. The oldest go first."""

import time
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

import orjson
import redis
import zstandard

from lacewing.options.declare import option
from lacewing.settings import Settings
from lacewing.times import is_fresh

_KEEP_SECONDS = 7 * 86_400
# No one page may push out more than this part of the others.
_LARGEST_SHARE = 1 / 16


def key_of(*parts: Any) -> str:
    """A share or cache key: the same for equal JSON values."""
    return sha256(orjson.dumps(parts)).hexdigest()[:32]


@dataclass(frozen=True, kw_only=True)
class CacheSettings(Settings):
    cache_mb: float = option(
        64.0, "Redis memory for cached pages, and as much for typed sites. 0 is no cache.", least=0
    )


@dataclass(frozen=True)
class Cached:
    body: bytes
    kept_at: float


class PageCache:
    """Each `name` is a cache with a budget of its own."""

    def __init__(
        self,
        client: redis.Redis,
        settings: CacheSettings,
        name: str = "cache",
        keep_seconds: float = _KEEP_SECONDS,
    ) -> None:
        self._client = client
        # A hash of key -> page, a sorted set of key -> when it was kept, and the pages' total size.
        self._keys = [f"lw:{name}:{part}" for part in ("pages", "times", "size")]
        self._pages, self._times, self._size = self._keys
        self._keep_seconds = keep_seconds
        self._budget = int(settings.cache_mb * 2**20)
        self._keep = client.register_script((Path(__file__).parent / "lua/cache.lua").read_text())

    def get(self, key: str, max_age: float) -> Cached | None:
        with self._client.pipeline() as pipeline:
            pipeline.hget(self._pages, key)
            pipeline.zscore(self._times, key)
            packed, kept_at = pipeline.execute()
        if packed is None or not is_fresh(kept_at, min(max_age, self._keep_seconds)):
            return None
        return Cached(zstandard.decompress(packed), kept_at)

    def latest(self, key: str) -> bytes | None:
        """Of any age, for a body that states its own. It costs half of what `get` does."""
        packed = cast(bytes | None, self._client.hget(self._pages, key))
        return packed and zstandard.decompress(packed)

    def is_full(self) -> bool:
        """Whether pages may have been dropped to make room."""
        used = int(cast(bytes | None, self._client.get(self._size)) or 0)
        return used > self._budget * (1 - _LARGEST_SHARE)

    def put(self, key: str, body: bytes) -> bool:
        """Whether it was kept. It never raises: a page that is paid for must still be delivered."""
        packed, now = zstandard.compress(body, level=1), time.time()
        with suppress(redis.RedisError):
            if len(packed) <= self._budget * _LARGEST_SHARE:
                self._keep(self._keys, [key, packed, now, now - self._keep_seconds, self._budget])
                return True
            # The older copy is known to be out of date.
            self._client.zadd(self._times, {key: 0}, xx=True)
        return False

"""The shared state, as one process reaches it."""

from dataclasses import dataclass
from typing import Any, Self

from redis import Redis
from redis.asyncio import Redis as AsyncRedis

from lacewing.problems import Code, Problem
from worker.settings import JobSettings, StorageSettings
from worker.store import Store

# Any blocking read must ask for less than this, or redis-py raises in the middle of it.
SOCKET_TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Backend:
    """Making one connects to nothing yet. Replies from Redis are bytes."""

    settings: StorageSettings
    job_settings: JobSettings
    redis: Redis
    store: Store

    @classmethod
    def from_environment(cls) -> Self:
        return cls.open(StorageSettings.from_environment(), JobSettings.from_environment())

    @classmethod
    def open(cls, settings: StorageSettings, job_settings: JobSettings) -> Self:
        store = Store(settings.store_location, settings.min_free_disk_mb)
        return cls(settings, job_settings, _connect(Redis, settings), store)

    def connect_again(self) -> Redis:
        """A client with a pool of its own, for RQ, which changes the pool's time-out."""
        client: Redis = _connect(Redis, self.settings)
        return client

    def connect_async(self) -> AsyncRedis:
        client: AsyncRedis = _connect(AsyncRedis, self.settings)
        return client


def read_hash(client: Redis, key: str) -> dict[str, str]:
    stored: Any = client.hgetall(key)
    return {field.decode(): value.decode() for field, value in stored.items()}


def newest_ids(client: Redis, key: str, limit: int, before: str | None) -> list[str]:
    """From a sorted set of ids that begin with their time, those older than the id `before`."""
    ids: Any = client.zrevrangebylex(key, f"({before}" if before else "+", "-", 0, limit)
    return [found.decode() for found in ids]


def _connect(client_class: Any, settings: StorageSettings) -> Any:
    if not settings.redis_url:
        raise Problem(
            Code.NOT_CONFIGURED,
            "LACEWING_REDIS_URL is not set.",
            hint="Set it to the Redis to share, or run `lacewing serve`, which starts its own.",
        )
    options = {
        "socket_timeout": SOCKET_TIMEOUT_SECONDS,
        "socket_connect_timeout": 2,
        "max_connections": 10_000,
    }
    try:
        return client_class.from_url(settings.redis_url, **options)
    except ValueError as error:
        raise Problem(
            Code.NOT_CONFIGURED,
            f"LACEWING_REDIS_URL is not valid: {error}",
            hint="Give a URL such as redis://:PASSWORD@HOST:6379/0.",
        ) from None

"""What a worker process lends to the jobs that it runs."""

import asyncio
from dataclasses import dataclass, field

import redis.asyncio

from crawler.search.settings import SearchSettings
from crawler.spiders.base import LacewingSpider
from worker.backend import Backend
from worker.hosts import RedisHostLimiter
from worker.leases import Leases
from worker.settings import EmailSettings


@dataclass(frozen=True)
class Runtime:
    worker_id: str
    backend: Backend
    # For use on the event loop. `backend` blocks, so use that through `asyncio.to_thread`.
    redis: redis.asyncio.Redis
    limiter: RedisHostLimiter
    # It stays open, for scrapes, maps and checks. Each job gets another, with its resources.
    spider: LacewingSpider
    stopping: asyncio.Event
    search_settings: SearchSettings = field(default_factory=SearchSettings.from_environment)
    email_settings: EmailSettings = field(default_factory=EmailSettings.from_environment)
    leases: Leases = field(default_factory=Leases)

"""What a crawl has learnt from the model, shared by its workers. lua/job.lua lists the keys."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from redis import RedisError
from redis.asyncio import Redis

from crawler.model.memory import TemplateMemory
from worker.jobs.records import job_key

# A job's end removes the key. This is for an answer that comes after that.
_KEPT_SECONDS = 24 * 3600


class SharedTemplateMemory(TemplateMemory):
    """Without Redis it goes on alone, which costs only more questions."""

    def __init__(self, client: Redis, job_id: str, page_seconds: float) -> None:
        super().__init__()
        self._client = client
        self._key = f"{job_key(job_id)}:templates"
        # A turn is one question, and the learning from its answer.
        self._turn_seconds = 2 * page_seconds

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with super().turn():
            lock = self._client.lock(f"{self._key}:lock", self._turn_seconds, sleep=0.05)
            try:
                with suppress(RedisError):
                    await lock.acquire()
                    self.templates = await self._client.get(self._key) or self.templates  # type: ignore[assignment]
                before = self.templates
                yield
                if self.templates != before:
                    with suppress(RedisError):
                        await self._client.set(self._key, self.templates, ex=_KEPT_SECONDS)
            finally:
                with suppress(RedisError):
                    await lock.release()

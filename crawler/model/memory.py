"""Where a crawl keeps what it has learnt from the model."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class TemplateMemory:
    """For a crawl in one process. Workers share theirs through Redis."""

    def __init__(self) -> None:
        # The JSON of the templates. It is empty until an answer has come.
        self.templates = b""
        # How many questions in a row have not taught enough to spare another.
        self.fruitless = 0
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Within it, `templates` is the latest, and nobody else changes it."""
        async with self._lock:
            yield

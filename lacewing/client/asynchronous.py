"""The client, gathered from a group of methods for each kind of route."""

from typing import Self

from lacewing.client.accounts import Accounts
from lacewing.client.jobs import Jobs
from lacewing.client.monitors import Monitors
from lacewing.client.scraping import Scraping
from lacewing.client.typed import TypedSites


class AsyncClient(Scraping, Jobs, TypedSites, Monitors, Accounts):
    """A Lacewing server's API, for asyncio. Every failure is a `Problem`."""

    async def close(self) -> None:
        """Close its connections. Jobs go on."""
        await self._connection.transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

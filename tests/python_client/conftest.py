import asyncio
import inspect

import pytest

from lacewing import AsyncClient, Client
from lacewing.client import AsyncJob
from lacewing.client.transports import AsyncTransport, BlockingTransport
from tests.harness.whole import ADMIN_SECRET, KEY


class Awaited:
    """An async client or job on a real event loop, for tests that are written without `await`."""

    def __init__(self, inner, loop):
        self._inner, self._loop = inner, loop

    def __getattr__(self, name):
        member = getattr(self._inner, name)
        if not callable(member):
            return member
        return lambda *args, **kwargs: self._settled(member(*args, **kwargs))

    def _settled(self, pending):
        if inspect.isasyncgen(pending):
            return self._each(pending)
        answer = self._loop.run_until_complete(pending)
        return Awaited(answer, self._loop) if isinstance(answer, AsyncJob) else answer

    def _each(self, items):
        while item := self._loop.run_until_complete(anext(items, None)):
            yield item


@pytest.fixture(params=["blocking", "async"])
def make_client(request, monkeypatch):
    monkeypatch.delenv("LACEWING_API_KEY", raising=False)
    loop, clients = asyncio.new_event_loop(), []

    def make(*args, **kwargs):
        if request.param == "async":
            clients.append(Awaited(AsyncClient(*args, **kwargs), loop))
        else:
            clients.append(Client(*args, **kwargs))
        return clients[-1]

    yield make
    loop.run_until_complete(loop.shutdown_asyncgens())
    for client in clients:
        client.close()
    loop.close()


@pytest.fixture
def client(make_client, whole_stack):
    return make_client(whole_stack.url, KEY, admin_secret=ADMIN_SECRET)


@pytest.fixture
def pauses(monkeypatch):
    """What the client would have waited, which it then does not."""
    asked = []

    async def note(_, seconds):
        asked.append(seconds)

    for transport in (AsyncTransport, BlockingTransport):
        monkeypatch.setattr(transport, "sleep", note)
    return asked

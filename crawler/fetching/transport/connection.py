"""What HTTP/1.1 and HTTP/2 connections have in common."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import cast

from crawler.fetching.transport.failures import connection_problem, cut_short
from crawler.fetching.transport.messages import Answer, Message
from crawler.fetching.transport.routes import Link
from lacewing.problems import Problem


class Connection(asyncio.Protocol, ABC):
    def __init__(self, link: Link, host: str, on_rest: Callable[["Connection"], None]) -> None:
        """`on_rest` is called whenever it falls idle or closes."""
        self.link = link
        self.is_closed = False
        self._host = host
        self._on_rest = on_rest
        self._transport = cast(asyncio.Transport, link.writer.transport)
        self._early: tuple[bytes, bool] | None = None

    async def take_over(self) -> None:
        """Receive from now on. The first request must be sent before anything else is awaited."""
        reader = self.link.reader
        if self._transport.is_closing():
            reader.has_ended = True
        else:
            self._transport.set_protocol(self)
        has_ended = reader.has_ended
        reader.feed_eof()
        self._early = await reader.read(), has_ended

    def send(self, message: Message) -> Answer:
        answer = self._send(message)
        # A server may have answered, or hung up, before it was asked.
        if self._early:
            (data, has_ended), self._early = self._early, None
            if data:
                self.data_received(data)
            if has_ended:
                self.connection_lost(None)
        return answer

    @property
    @abstractmethod
    def has_room(self) -> bool:
        """Whether it can take a request now."""

    @abstractmethod
    def _send(self, message: Message) -> Answer: ...

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self._transport.abort()
            self._on_rest(self)

    def _write(self, data: bytes) -> None:
        if data and not self._transport.is_closing():
            self._transport.write(data)

    def _loss(self, answer: Answer, error: Exception | None) -> Problem:
        if answer.status:
            return cut_short(self._host)
        return connection_problem(error or EOFError(), self._host)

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

    async def take_over(self) -> None:
        """Receive from now on, beginning with what came since the handshake."""
        self._transport.set_protocol(self)
        self.link.reader.feed_eof()
        early = await self.link.reader.read()
        if self._transport.is_closing():
            raise ConnectionResetError
        if early:
            self.data_received(early)

    @property
    @abstractmethod
    def has_room(self) -> bool:
        """Whether it can take a request now."""

    @abstractmethod
    def send(self, message: Message) -> Answer: ...

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self._transport.abort()
            self._on_rest(self)

    def _loss(self, answer: Answer, error: Exception | None) -> Problem:
        if answer.status:
            return cut_short(self._host)
        return connection_problem(error or EOFError(), self._host)

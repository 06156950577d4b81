"""An HTTP/1.1 connection: one request at a time."""

from crawler.fetching.transport.connection import Connection
from crawler.fetching.transport.failures import cut_short, not_http
from crawler.fetching.transport.messages import Answer, Message
from crawler.fetching.transport.parsing import AnswerParser, Malformed
from lacewing.problems import Problem


class Http1Connection(Connection):
    _current: tuple[Answer, AnswerParser] | None = None
    _is_new = True

    @property
    def has_room(self) -> bool:
        return not (self._current or self._transport.is_closing())

    def _send(self, message: Message) -> Answer:
        answer, origin = Answer(self.close), message.origin
        # As in browsers, a service on another port does not pass for a web server.
        may_lack_head = self._is_new and origin.port == (443 if origin.is_tls else 80)
        is_head = message.method == b"HEAD"
        self._current = answer, AnswerParser(answer, is_head=is_head, may_lack_head=may_lack_head)
        self._is_new = False
        target, headers = message.path, [(b"Host", message.host), *message.headers]
        if proxy := self.link.forwarder:
            target = b"http://" + origin.authority.encode() + target
            headers += proxy.headers
        lines = [b"%s %s HTTP/1.1" % (message.method, target), *map(b": ".join, headers)]
        self._write(b"\r\n".join([*lines, b"", message.body]))
        return answer

    def data_received(self, data: bytes) -> None:
        if not self._current:  # Bytes after the body would be taken for the next answer.
            self.close()
            return
        answer, parser = self._current
        try:
            parser.feed(data)
        except Malformed:
            self._finish(answer, (cut_short if answer.status else not_http)(self._host))
            return
        if parser.is_done:
            # An answer may come before the whole request has gone.
            is_reusable = parser.keeps_alive and not self._transport.get_write_buffer_size()
            self._finish(answer, None, is_reusable=is_reusable)

    def connection_lost(self, error: Exception | None) -> None:
        if not self._current:
            self.close()
            return
        answer, parser = self._current
        is_whole = parser.is_whole_at_close and not (error or self.is_closed)
        self._finish(answer, None if is_whole else self._loss(answer, error))

    def _finish(self, answer: Answer, failure: Problem | None, is_reusable: bool = False) -> None:
        self._current = None
        answer.end(failure)
        if is_reusable and not self.is_closed:
            self._on_rest(self)
        else:
            self.close()

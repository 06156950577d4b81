"""An HTTP/2 connection: all of a host's requests at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from jh2 import events
from jh2.config import H2Configuration
from jh2.connection import H2Connection
from jh2.errors import ErrorCodes
from jh2.exceptions import H2Error
from jh2.settings import SettingCodes, Settings

from crawler.fetching.transport.connection import Connection
from crawler.fetching.transport.failures import NotProcessed, not_http
from crawler.fetching.transport.messages import MAX_HEAD_BYTES, Answer, Header, Message, as_length
from crawler.fetching.transport.routes import Link
from lacewing.problems import Code, Problem

# Bodies are taken as fast as they come, and have limits of their own.
_WINDOW_BYTES = 16 * 1024 * 1024
_MAX_STREAMS = 100
_LAST_STREAM_ID = 2**31 - 1
_HTTP1_ONLY = (b"connection", b"keep-alive", b"proxy-connection", b"te", b"upgrade")
_NEEDS_HTTP1 = (
    ErrorCodes.PROTOCOL_ERROR,
    ErrorCodes.INADEQUATE_SECURITY,
    ErrorCodes.COMPRESSION_ERROR,
    ErrorCodes.HTTP_1_1_REQUIRED,
)
# Our own headers are checked when a message is made, and a server's are taken as they are.
_CONFIGURATION = H2Configuration(
    validate_outbound_headers=False,
    normalize_outbound_headers=False,
    validate_inbound_headers=False,
    normalize_inbound_headers=False,
)


class _StateMachine(H2Connection):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(_CONFIGURATION)
        self.local_settings = Settings(
            initial_values={
                SettingCodes.ENABLE_PUSH: 0,
                SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW_BYTES,
                SettingCodes.MAX_HEADER_LIST_SIZE: MAX_HEAD_BYTES,
            }
        )
        self.decoder.max_header_list_size = MAX_HEAD_BYTES
        self.initiate_connection()
        self.increment_flow_control_window(_WINDOW_BYTES)

    # The library refuses every frame after a GOAWAY, though a server still finishes the streams
    # that it has begun. nginx sends one after each 1,000 requests.
    def _receive_goaway_frame(self, frame: Any) -> tuple[list[Any], list[Any]]:
        event = events.ConnectionTerminated()
        event.error_code, event.last_stream_id = frame.error_code, frame.last_stream_id
        return [], [event]


class Http2Connection(Connection):
    def __init__(self, link: Link, host: str, on_rest: Callable[[Connection], None]) -> None:
        super().__init__(link, host, on_rest)
        # One side has broken the protocol, so the host is better asked over HTTP/1.1.
        self.needs_http1 = False
        self._h2 = _StateMachine()
        self._answers: dict[int, Answer] = {}
        self._unsent: dict[int, memoryview] = {}
        self._is_draining = False
        self._has_greeted = False
        self._receipts = 0

    @property
    def has_room(self) -> bool:
        most = min(self._h2.remote_settings.max_concurrent_streams, _MAX_STREAMS)
        return len(self._answers) < most and not (self._is_draining or self._transport.is_closing())

    def _send(self, message: Message) -> Answer:
        stream = self._h2.get_next_available_stream_id()
        self._is_draining |= stream == _LAST_STREAM_ID
        answer = self._answers[stream] = Answer(partial(self._abandon, stream, self._receipts))
        headers = [
            (b":method", message.method),
            (b":authority", message.host),
            (b":scheme", b"https"),
            (b":path", message.path),
        ]
        for name, value in message.headers:
            if (name := name.lower()) not in _HTTP1_ONLY:
                headers.append((name, value.strip()))
        try:
            self._h2.send_headers(stream, headers, end_stream=not message.body)
        except H2Error:
            self._fail()
            return answer
        if message.body:
            self._unsent[stream] = memoryview(message.body)
        self._flush()
        return answer

    def data_received(self, data: bytes) -> None:
        self._receipts += 1
        try:
            for event in self._h2.receive_data(data):
                self._handle(event)
            self._flush()
        except (H2Error, ValueError):
            self._fail()

    def connection_lost(self, error: Exception | None) -> None:
        # It offered HTTP/2, and then spoke something else or nothing.
        self.needs_http1 |= not (self._has_greeted or self.is_closed)
        self.close()
        for stream, answer in list(self._answers.items()):
            self._finish(stream, self._loss(answer, error))

    def _handle(self, event: Any) -> None:
        kind, stream = type(event), getattr(event, "stream_id", 0)
        answer = self._answers.get(stream)
        if kind is events.DataReceived:
            self._h2.acknowledge_received_data(event.flow_controlled_length, stream)
            if answer:
                answer.add(bytes(event.data))
        elif kind is events.ConnectionTerminated:
            self._go_away(event.last_stream_id, event.error_code)
        elif kind is events.RemoteSettingsChanged:
            self._has_greeted = True
        elif answer is None:
            return
        elif kind is events.ResponseReceived:
            _begin(answer, event.headers)
        elif kind is events.StreamEnded:
            if stream in self._unsent:
                self._reset(stream)
            self._finish(stream, None if answer.status else not_http(self._host))
        elif kind is events.StreamReset:
            self._note(event.error_code)
            is_refused = event.error_code in (
                ErrorCodes.REFUSED_STREAM,
                ErrorCodes.HTTP_1_1_REQUIRED,
            )
            failure = self._refusal() if is_refused else self._loss(answer, None)
            self._finish(stream, failure)

    def _go_away(self, last_stream: int, code: int) -> None:
        self._is_draining = True
        self._note(code)
        for stream in [stream for stream in self._answers if stream > last_stream]:
            self._finish(stream, self._refusal())
        if not self._answers:
            self.close()

    def _note(self, code: int) -> None:
        if code in _NEEDS_HTTP1:
            self.needs_http1 = self._is_draining = True

    def _refusal(self) -> Problem:
        return NotProcessed(Code.UNREACHABLE, f"{self._host} refused to take the request.")

    def _fail(self) -> None:
        self._note(ErrorCodes.PROTOCOL_ERROR)
        for stream in list(self._answers):
            self._finish(stream, not_http(self._host))
        self.close()

    def _abandon(self, stream: int, receipts_when_sent: int) -> None:
        # A connection that has gone silent would otherwise swallow every request to its host.
        self._is_draining |= self._receipts == receipts_when_sent
        self._reset(stream)
        self._finish(stream, None)
        self._flush()

    def _reset(self, stream: int) -> None:
        if stream in self._h2.streams and not self._h2.streams[stream].closed:
            self._h2.reset_stream(stream, ErrorCodes.CANCEL)

    def _finish(self, stream: int, failure: Problem | None) -> None:
        self._unsent.pop(stream, None)
        self._answers.pop(stream).end(failure)
        if self._is_draining and not self._answers:
            self.close()
        elif not self._answers:
            self._on_rest(self)

    def _flush(self) -> None:
        for stream in list(self._unsent):
            self._send_body(stream)
        self._write(self._h2.data_to_send())

    def _send_body(self, stream: int) -> None:
        """As much of it as the server has made room for."""
        h2, rest = self._h2, self._unsent.pop(stream)
        while rest:
            size = min(len(rest), h2.local_flow_control_window(stream), h2.max_outbound_frame_size)
            if size <= 0:
                self._unsent[stream] = rest
                return
            h2.send_data(stream, bytes(rest[:size]), end_stream=size == len(rest))
            rest = rest[size:]


def _begin(answer: Answer, fields: list[Header]) -> None:
    status, headers = 0, []
    for name, value in fields:
        if name == b":status":
            status = int(value)
        elif not name.startswith(b":"):
            headers.append((name.lower(), value.strip()))
            if name == b"content-length":
                answer.length = as_length(value)
    if not 200 <= status <= 999:
        raise ValueError("not a status")
    answer.begin("h2", status, headers)

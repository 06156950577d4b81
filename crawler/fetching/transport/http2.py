"""An HTTP/2 connection (RFC 9113): all of a host's requests at once.

Only header compression is a library's. The state machine of `h2` doubles what a request costs, and
drops the answers that a server still sends after its GOAWAY.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import cast

from jh2._hazmat import Decoder, Encoder

from crawler.fetching.transport import frames
from crawler.fetching.transport.connection import Connection
from crawler.fetching.transport.failures import NotProcessed, cut_short, not_http
from crawler.fetching.transport.frames import FrameReader, frame, header_frames
from crawler.fetching.transport.messages import (
    LINE_BREAK,
    MAX_HEAD_BYTES,
    TOKEN,
    WITHOUT_BODY,
    Answer,
    Header,
    Message,
    as_length,
)
from crawler.fetching.transport.routes import Link
from lacewing.problems import Code, Problem

# A name, a value, and whether it is kept out of the compression table.
Field = tuple[bytes, bytes, bool]

# Settings.
_TABLE_SIZE, _ENABLE_PUSH, _MAX_STREAMS, _INITIAL_WINDOW, _MAX_HEADER_LIST = 1, 2, 3, 4, 6
# Error codes.
_PROTOCOL_ERROR, _REFUSED, _CANCEL, _COMPRESSION_ERROR, _WEAK_TLS, _USE_HTTP1 = 1, 7, 8, 9, 12, 13

# Bodies are taken as fast as they come, and their own limits are far below this.
RECEIVE_WINDOW = 2**30
_DEFAULT_WINDOW = 65_535
_MOST_STREAMS = 100
_HTTP1_ONLY = (b"connection", b"keep-alive", b"proxy-connection", b"te", b"upgrade")
_SETTING, _NUMBER = struct.Struct(">HI"), struct.Struct(">I")
_OUR_SETTINGS = {_ENABLE_PUSH: 0, _INITIAL_WINDOW: RECEIVE_WINDOW, _MAX_HEADER_LIST: MAX_HEAD_BYTES}


@dataclass(slots=True)
class _Stream:
    answer: Answer
    is_head: bool
    # What remains of the request's body, and the room for it beyond the server's initial window.
    unsent: memoryview | None
    credit: int = 0


class Http2Connection(Connection):
    def __init__(self, link: Link, host: str, on_rest: Callable[[Connection], None]) -> None:
        super().__init__(link, host, on_rest)
        # One side has broken the protocol, so the host is better asked over HTTP/1.1.
        self.needs_http1 = False
        self._frames = FrameReader(MAX_HEAD_BYTES)
        self._encoder, self._decoder = Encoder(), Decoder(MAX_HEAD_BYTES)
        self._settings = {_MAX_STREAMS: _MOST_STREAMS, _INITIAL_WINDOW: _DEFAULT_WINDOW}
        self._streams: dict[int, _Stream] = {}
        self._last_id = -1
        self._send_window = _DEFAULT_WINDOW
        self._has_greeted = self._is_draining = False
        self._received = 0
        settings = b"".join(_SETTING.pack(*setting) for setting in _OUR_SETTINGS.items())
        self._write(
            frames.PREFACE
            + frame(frames.SETTINGS, 0, 0, settings)
            + frame(frames.WINDOW_UPDATE, 0, 0, _NUMBER.pack(RECEIVE_WINDOW))
        )

    @property
    def has_room(self) -> bool:
        most = min(self._settings[_MAX_STREAMS], _MOST_STREAMS)
        return len(self._streams) < most and not (self._is_draining or self._transport.is_closing())

    def _send(self, message: Message) -> Answer:
        number = self._last_id = self._last_id + 2
        self._is_draining |= number == frames.MAX_31_BITS
        answer = Answer(partial(self._abandon, number, self._received))
        body = memoryview(message.body) if message.body else None
        self._streams[number] = _Stream(answer, message.method == b"HEAD", body)
        fields = [
            (b":method", message.method, False),
            (b":authority", message.host, False),
            (b":scheme", b"https", False),
            (b":path", message.path, False),
        ]
        for name, value in message.headers:
            if (name := name.lower()) not in _HTTP1_ONLY:
                fields.append((name, value.strip(), name == b"authorization"))
        block = self._encoder.encode(fields)
        self._write(header_frames(number, block, 0 if body else frames.END_STREAM))
        if body:
            self._send_bodies()
        return answer

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        try:
            for kind, flags, number, payload in self._frames.feed(data):
                if number:
                    self._on_stream_frame(kind, flags, number, payload)
                else:
                    self._on_connection_frame(kind, flags, payload)
        except (ValueError, struct.error):
            self._note(_PROTOCOL_ERROR)
            for number in list(self._streams):
                self._finish(number, not_http(self._host))
            self.close()
        if self._frames.data_bytes >= RECEIVE_WINDOW // 2:
            self._write(frame(frames.WINDOW_UPDATE, 0, 0, _NUMBER.pack(self._frames.data_bytes)))
            self._frames.data_bytes = 0

    def connection_lost(self, error: Exception | None) -> None:
        # It offered HTTP/2, and then spoke something else or nothing.
        self.needs_http1 |= not (self._has_greeted or self.is_closed)
        self.close()
        for number, stream in list(self._streams.items()):
            self._finish(number, self._loss(stream.answer, error))

    def _on_stream_frame(self, kind: int, flags: int, number: int, payload: bytes) -> None:
        if kind == frames.PUSH_PROMISE:
            raise ValueError("pushing was not allowed")
        # Even a block that nobody awaits changes the decoder's table.
        fields = self._decode(payload) if kind == frames.HEADERS else None
        if not (stream := self._streams.get(number)):
            return
        if kind in (frames.DATA, frames.HEADERS):
            if fields is None:
                stream.answer.add(payload)
            elif not stream.answer.status:
                _begin(stream, fields)
            if not stream.answer.status and (fields is None or flags & frames.END_STREAM):
                raise ValueError("an answer has no head")
            if flags & frames.END_STREAM:
                if stream.unsent:
                    self._cancel(number)
                self._finish(number, cut_short(self._host) if stream.answer.is_short else None)
        elif kind == frames.RST_STREAM:
            [code] = _NUMBER.unpack(payload)
            self._note(code)
            is_refused = code in (_REFUSED, _USE_HTTP1) and not stream.answer.status
            self._finish(number, self._refusal() if is_refused else self._loss(stream.answer, None))
        elif kind == frames.WINDOW_UPDATE:
            stream.credit += _NUMBER.unpack(payload)[0] & frames.MAX_31_BITS
            self._send_bodies()

    def _decode(self, block: bytes) -> list[Field]:
        try:
            return cast(list[Field], self._decoder.decode(block, raw=True))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # An index past its table makes it panic, which is no Exception.
            raise ValueError("a header block cannot be decoded") from None

    def _on_connection_frame(self, kind: int, flags: int, payload: bytes) -> None:
        if kind == frames.SETTINGS and not flags & frames.ACK:
            self._has_greeted = True
            self._settings.update(_SETTING.iter_unpack(payload))
            # A smaller table than ours binds us. A larger one need not be used.
            if self._settings.get(_TABLE_SIZE, 2**32) < self._encoder.header_table_size:
                self._encoder.header_table_size = self._settings[_TABLE_SIZE]
            self._write(frame(frames.SETTINGS, frames.ACK, 0))
            self._send_bodies()
        elif kind == frames.PING and not flags & frames.ACK:
            self._write(frame(frames.PING, frames.ACK, 0, payload))
        elif kind == frames.WINDOW_UPDATE:
            self._send_window += _NUMBER.unpack(payload)[0] & frames.MAX_31_BITS
            self._send_bodies()
        elif kind == frames.GOAWAY:
            last, code = struct.unpack_from(">II", payload)
            self._is_draining = True
            self._note(code)
            for number in [one for one in self._streams if one > last & frames.MAX_31_BITS]:
                self._finish(number, self._refusal())
            if not self._streams:
                self.close()

    def _send_bodies(self) -> None:
        """As much of them as the server has made room for."""
        for number, stream in self._streams.items():
            while rest := stream.unsent:
                room = min(self._send_window, self._settings[_INITIAL_WINDOW] + stream.credit)
                if (size := min(len(rest), room, frames.MAX_FRAME_BYTES)) <= 0:
                    break
                flags = frames.END_STREAM if size == len(rest) else 0
                self._write(frame(frames.DATA, flags, number, bytes(rest[:size])))
                stream.unsent = rest[size:]
                stream.credit -= size
                self._send_window -= size

    def _note(self, code: int) -> None:
        if code in (_PROTOCOL_ERROR, _COMPRESSION_ERROR, _WEAK_TLS, _USE_HTTP1):
            self.needs_http1 = self._is_draining = True

    def _refusal(self) -> Problem:
        return NotProcessed(Code.UNREACHABLE, f"{self._host} refused to take the request.")

    def _abandon(self, number: int, received_when_sent: int) -> None:
        # A connection that has gone silent would otherwise swallow every request to its host.
        self._is_draining |= self._received == received_when_sent
        self._cancel(number)
        self._finish(number, None)

    def _cancel(self, number: int) -> None:
        self._write(frame(frames.RST_STREAM, 0, number, _NUMBER.pack(_CANCEL)))

    def _finish(self, number: int, failure: Problem | None) -> None:
        self._streams.pop(number).answer.end(failure)
        if self._is_draining and not self._streams:
            self.close()
        elif not self._streams:
            self._on_rest(self)


def _begin(stream: _Stream, fields: list[Field]) -> None:
    status = 0
    headers: list[Header] = []
    for name, value, _ in fields:
        if name == b":status":
            status = int(value)
        elif TOKEN.fullmatch(name) and not LINE_BREAK.search(value):
            headers.append((name.lower(), value.strip()))
    if not 100 <= status <= 999:
        raise ValueError("an answer has no status")
    if status >= 200:
        stream.answer.begin("h2", status, headers)
        lengths = stream.answer.values(b"content-length")
        if lengths and not stream.is_head and status not in WITHOUT_BODY:
            stream.answer.length = as_length(lengths[0])

"""HTTP/2's frames (RFC 9113, sections 4 and 6)."""

import struct
from collections.abc import Iterator
from typing import Final

DATA: Final = 0
HEADERS: Final = 1
RST_STREAM: Final = 3
SETTINGS: Final = 4
PUSH_PROMISE: Final = 5
PING: Final = 6
GOAWAY: Final = 7
WINDOW_UPDATE: Final = 8
CONTINUATION: Final = 9

# Flags.
END_STREAM = ACK = 0x1
END_HEADERS = 0x4
_PADDED = 0x8
_PRIORITY = 0x20

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
# Every peer takes this size, and we allow no more.
MAX_FRAME_BYTES = 16_384
# Stream ids and window sizes have a reserved bit in front.
MAX_31_BITS = 2**31 - 1
_HEAD = struct.Struct(">IBI")
_PRIORITY_BYTES = 5


def frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return _HEAD.pack(len(payload) << 8 | kind, flags, stream) + payload


def header_frames(stream: int, block: bytes, flags: int) -> bytes:
    sent, kind = b"", HEADERS
    while len(block) > MAX_FRAME_BYTES:
        sent += frame(kind, flags, stream, block[:MAX_FRAME_BYTES])
        kind, flags, block = CONTINUATION, 0, block[MAX_FRAME_BYTES:]
    return sent + frame(kind, flags | END_HEADERS, stream, block)


class FrameReader:
    def __init__(self, max_block_bytes: int) -> None:
        # What counts against the connection's window.
        self.data_bytes = 0
        self._max_block_bytes = max_block_bytes
        self._rest = b""
        # The flags, stream and bytes so far of a header block that spans frames.
        self._open_block: tuple[int, int, bytearray] | None = None

    def feed(self, data: bytes) -> Iterator[tuple[int, int, int, bytes]]:
        """Each whole frame's kind, flags, stream and payload, with no padding and with header
        blocks in one piece. Raises ValueError for what is not HTTP/2."""
        data, position = self._rest + data, 0
        while len(data) - position >= _HEAD.size:
            size_and_kind, flags, stream = _HEAD.unpack_from(data, position)
            size, kind, start = size_and_kind >> 8, size_and_kind & 0xFF, position + _HEAD.size
            if size > MAX_FRAME_BYTES:
                raise ValueError("a frame is too large")
            if start + size > len(data):
                break
            position, stream = start + size, stream & MAX_31_BITS
            payload = data[start:position]
            if kind == DATA:
                self.data_bytes += size
            if kind in (DATA, HEADERS) and flags & (_PADDED | _PRIORITY):
                payload = _content(kind, flags, payload)
            if self._open_block or kind == CONTINUATION:
                yield from self._continue_block(kind, flags, stream, payload)
            elif kind == HEADERS and not flags & END_HEADERS:
                self._open_block = flags, stream, bytearray(payload)
            else:
                yield kind, flags, stream, payload
        self._rest = data[position:]

    def _continue_block(
        self, kind: int, flags: int, stream: int, payload: bytes
    ) -> Iterator[tuple[int, int, int, bytes]]:
        if not self._open_block or (kind, stream) != (CONTINUATION, self._open_block[1]):
            raise ValueError("a header block is broken")
        first_flags, _, block = self._open_block
        block += payload
        if len(block) > self._max_block_bytes:
            raise ValueError("a header block is too large")
        if flags & END_HEADERS:
            self._open_block = None
            yield HEADERS, first_flags, stream, bytes(block)


def _content(kind: int, flags: int, payload: bytes) -> bytes:
    start, end = _PRIORITY_BYTES if kind == HEADERS and flags & _PRIORITY else 0, len(payload)
    if flags & _PADDED:
        start, end = start + 1, end - int.from_bytes(payload[:1])
    if start > end:
        raise ValueError("a frame is shorter than its padding")
    return payload[start:end]

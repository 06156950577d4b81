"""Reading an HTTP/1 answer as leniently as Chromium does.

llhttp and libcurl both refuse many answers that browsers show, such as a header line with no colon
or a Content-Length that is no number. Strictness protects a proxy from smuggled requests, but we
pass nothing on, and never reuse a connection whose framing was in doubt.
"""

import re
from collections.abc import Callable

from crawler.fetching.transport.messages import (
    MAX_HEAD_BYTES,
    TOKEN,
    WITHOUT_BODY,
    Answer,
    Header,
    as_length,
)

_END_OF_HEAD = re.compile(rb"\n\r?\n")
# Blank lines may come first, or up to four bytes of anything, such as a byte order mark.
_STATUS_LINE = re.compile(
    rb"(?:\s*+|.{0,4}?)HTTP(?:/(\d)\.(\d))?[^ \t\r\n]*[ \t]*(\d*)", re.IGNORECASE | re.DOTALL
)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_HEADER = re.compile(rb"\n(%s)[ \t]*:(.*)" % TOKEN.pattern)
_CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]+)[ \t]*(?:;.*)?\r?")
_MAX_CHUNK_LINE_BYTES = 16 * 1024
_BLANKS = b" \t"
# Enough to tell whether an answer begins with a status line.
_START_BYTES = 8


class Malformed(Exception):
    """Not even a browser would read it."""


class AnswerParser:
    """Fills in one answer from the bytes that it is fed."""

    def __init__(self, answer: Answer, *, is_head: bool, may_lack_head: bool) -> None:
        """`may_lack_head` admits HTTP/0.9, which is a page with no status line or headers."""
        self.is_done = False
        self.keeps_alive = False
        self._answer = answer
        self._is_head = is_head
        self._may_lack_head = may_lack_head
        # Each step takes what it can from a position on, and returns the next position.
        self._step: Callable[[AnswerParser, bytes, int], int] = AnswerParser._head
        # A head or a line that has not ended yet.
        self._partial = bytearray()
        self._remaining = 0
        self._is_chunked = False

    def feed(self, data: bytes) -> None:
        position = 0
        while position < len(data) and not self.is_done:
            position = self._step(self, data, position)
        if position < len(data):
            self.keeps_alive = False

    @property
    def is_whole_at_close(self) -> bool:
        return self._step in (AnswerParser._until_close, AnswerParser._trailer)

    def _head(self, data: bytes, position: int) -> int:
        head, known = self._partial, len(self._partial)
        head += data[position : position + MAX_HEAD_BYTES]
        if not (status_line := _STATUS_LINE.match(head)):
            return self._headless(min(position + MAX_HEAD_BYTES, len(data)))
        if not (end := _END_OF_HEAD.search(head, max(status_line.end(), known - 2))):
            if len(head) >= MAX_HEAD_BYTES:
                raise Malformed
            return len(data)
        major, minor, code = (bytes(group or b"") for group in status_line.groups())
        status, block = int(code[:9] or 200), bytes(head[status_line.end() : end.start()])
        self._partial = bytearray()
        if not 100 <= status <= 999 or b"\0" in block:
            raise Malformed
        if status >= 200:
            self._begin(major + minor >= b"11", status, _headers(block))
        return position + end.end() - known

    def _headless(self, position: int) -> int:
        start = self._partial.lstrip()
        if len(start) < _START_BYTES and len(self._partial) < MAX_HEAD_BYTES:
            return position
        if not (self._may_lack_head and start.startswith(b"<")):
            raise Malformed
        self._answer.begin("HTTP/0.9", 200, [])
        self._answer.add(bytes(self._partial))
        self._step = AnswerParser._until_close
        return position

    def _begin(self, is_1_1: bool, status: int, headers: list[Header]) -> None:
        lengths, codings, options = [], [], []
        for name, value in headers:
            if name == b"content-length":
                lengths += _listed(value)
            elif name == b"transfer-encoding":
                codings += _listed(value)
            elif name in (b"connection", b"proxy-connection"):
                options += _listed(value)
        self.keeps_alive = b"close" not in options and (is_1_1 or b"keep-alive" in options)
        # A 204 that announces a body may send it late, and that would pass for the next answer.
        has_stray_body = status in (204, 205) and (codings or set(lengths) - {b"0"})
        if (lengths and codings) or has_stray_body:
            self.keeps_alive = False
        if self._is_head or status in WITHOUT_BODY:
            self.is_done = True
        elif b"chunked" in codings and is_1_1:
            self._is_chunked, self._step = True, AnswerParser._chunk_size
        elif len(set(lengths)) > 1:
            raise Malformed
        else:
            self._answer.length = as_length(lengths[0]) if lengths else None
            if b"chunked" in codings:
                self.keeps_alive, self._step = False, AnswerParser._perhaps_chunked
            else:
                self._expect_plain_body()
        self._answer.begin("HTTP/1.1" if is_1_1 else "HTTP/1.0", status, headers)

    def _expect_plain_body(self) -> None:
        if (length := self._answer.length) is None:
            self.keeps_alive, self._step = False, AnswerParser._until_close
        else:
            self.is_done, self._remaining, self._step = not length, length, AnswerParser._counted

    def _perhaps_chunked(self, data: bytes, position: int) -> int:
        """HTTP/1.0 has no chunks, yet some servers announce them, and some of those send them."""
        self._partial += data[position:]
        start = bytes(self._partial)
        line, line_break, _ = start.partition(b"\n")
        if not _CHUNK_SIZE.fullmatch(line) or len(line) > _MAX_CHUNK_LINE_BYTES:
            self._expect_plain_body()
        elif line_break:
            self._is_chunked, self._step = True, AnswerParser._chunk_size
        else:
            return len(data)
        self._partial.clear()
        self.feed(start)
        return len(data)

    def _until_close(self, data: bytes, position: int) -> int:
        self._answer.add(data[position:])
        return len(data)

    def _counted(self, data: bytes, position: int) -> int:
        piece = data[position : position + self._remaining]
        self._answer.add(piece)
        self._remaining -= len(piece)
        if not self._remaining:
            self.is_done, self._step = not self._is_chunked, AnswerParser._chunk_end
        return position + len(piece)

    def _chunk_size(self, data: bytes, position: int) -> int:
        line, position = self._line(data, position)
        if line is not None:
            if not (size := _CHUNK_SIZE.fullmatch(line)):
                raise Malformed
            self._remaining = int(size[1], 16)
            self._step = AnswerParser._counted if self._remaining else AnswerParser._trailer
        return position

    def _chunk_end(self, data: bytes, position: int) -> int:
        line, position = self._line(data, position)
        if line:
            raise Malformed
        if line is not None:
            self._step = AnswerParser._chunk_size
        return position

    def _trailer(self, data: bytes, position: int) -> int:
        line, position = self._line(data, position)
        self.is_done = line == b""
        return position

    def _line(self, data: bytes, position: int) -> tuple[bytes | None, int]:
        """The next line, or None if it has not ended yet, and the position after it."""
        if (end := data.find(b"\n", position)) < 0:
            self._partial += data[position:]
            if len(self._partial) > _MAX_CHUNK_LINE_BYTES:
                raise Malformed
            return None, len(data)
        line = data[position:end]
        if self._partial:
            line, self._partial = bytes(self._partial) + line, bytearray()
        return line.removesuffix(b"\r"), end + 1


def _headers(block: bytes) -> list[Header]:
    """`block` begins with the rest of the status line. A line that is no header is skipped."""
    if b"\n " in block or b"\n\t" in block:
        block = _FOLD.sub(b" ", block)
    found = _HEADER.findall(block.replace(b"\r", b"\n"))
    return [(name.lower(), value.strip(_BLANKS)) for name, value in found]


def _listed(value: bytes) -> list[bytes]:
    return [item.strip(_BLANKS) for item in value.lower().split(b",")]

"""Undoing Content-Encoding within a size limit.

Scrapy's and aiohttp's decoders take a stream that stops half way for a whole one.
"""

import sys
import zlib
from typing import NamedTuple

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_CHUNK_BYTES = 64 * 1024
# Decoding cannot be interrupted, and without these a few kilobytes could take minutes.
_MAX_CODINGS = 5
_MAX_STREAMS = 50_000


class Body(NamedTuple):
    data: bytes
    whole: bool


def decompress(data: bytes, content_encoding: str, limit: int) -> Body:
    """The decoded body. Decoding stops soon after `limit` bytes."""
    body, codings = Body(data, whole=True), content_encoding.lower().replace(",", " ").split()
    if len(codings) > _MAX_CODINGS:
        return Body(b"", whole=False)
    try:
        for coding in reversed(codings):
            if body.data and body.whole:
                body = _decode(body.data, coding, limit)
    except (zlib.error, brotli.error, zstd.ZstdError):
        return Body(b"", whole=False)
    return body


def _decode(data: bytes, coding: str, limit: int) -> Body:
    if coding == "br":
        decoder = brotli.Decompressor()
        return Body(decoder.process(data, output_buffer_limit=limit + 1), decoder.is_finished())
    if coding in ("gzip", "x-gzip", "deflate", "zstd"):
        return _decode_frames(data, coding, limit)
    # Servers put the likes of "utf-8" and "none" here, and browsers ignore it.
    return Body(data, whole=True)


def _decode_frames(data: bytes, coding: str, limit: int) -> Body:
    """A gzip or zstd body may be several streams, one after another."""
    output = bytearray()
    position = 0
    for _ in range(_MAX_STREAMS):
        decoder = zstd.ZstdDecompressor() if coding == "zstd" else _inflater(data, coding)
        # Fed in pieces, since each stream's end copies all that was fed after it.
        while not decoder.eof:
            if position >= len(data) or len(output) > limit:
                return Body(bytes(output), whole=False)
            chunk = data[position : position + _CHUNK_BYTES]
            output += decoder.decompress(chunk, limit + 1 - len(output))
            position += len(chunk) - len(decoder.unused_data)
        if not data.startswith((_GZIP_MAGIC, _ZSTD_MAGIC), position):
            return Body(bytes(output), whole=True)
    return Body(bytes(output), whole=False)


def _inflater(data: bytes, coding: str) -> "zlib._Decompress":
    # Some servers send "deflate" without the zlib header, whose low four bits are 8.
    is_raw = coding == "deflate" and data[0] & 0x0F != 8
    return zlib.decompressobj(-zlib.MAX_WBITS if is_raw else zlib.MAX_WBITS | 32)

import gzip
import itertools
import tracemalloc
import zlib

import brotli
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from crawler.fetching.compression import decompress
from crawler.fetching.state import Fetch
from crawler.fetching.transport.messages import Answer
from crawler.fetching.transport.parsing import AnswerParser
from lacewing.problems import Code
from tests.harness.site import Reply

ENCODERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "Deflate": lambda data: zlib.compress(data, wbits=-15),
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstandard.compress,
    "gzip, br": lambda data: brotli.compress(gzip.compress(data), quality=1),
}
TEXT = " ".join(map(str, range(60_000))).encode()
each_coding = pytest.mark.parametrize("coding", ENCODERS)


@each_coding
def test_decodes(resident, site, coding):
    site["/"] = Reply(ENCODERS[coding](TEXT), headers={"Content-Encoding": coding})
    assert resident.fetch(site.url()).body == TEXT


@each_coding
def test_the_limit_applies_after_decoding(resident, site, coding):
    site["/"] = Reply(ENCODERS[coding](bytes(2**22)), headers={"Content-Encoding": coding})
    assert len(resident.fetch(site.url(), max_bytes=2**22).body) == 2**22
    assert resident.problem(site.url(), max_bytes=2**22 - 1).code is Code.UPSTREAM_TOO_LARGE


@each_coding
def test_decoding_stops_near_the_limit(coding):
    assert len(decompress(ENCODERS[coding](bytes(2**24)), coding, 100_000).data) < 1_000_000


@each_coding
@given(data=st.binary(min_size=1), cut=st.integers(1, 40))
def test_a_cut_stream_is_never_whole(coding, data, cut):
    encoded = ENCODERS[coding](data)
    assert decompress(encoded, coding, 2**20) == (data, True)
    assert not decompress(encoded[:-cut] or encoded[:1], coding, 2**20).whole


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
def test_streams_in_a_row_and_padding_after_them(coding):
    encoded = ENCODERS[coding](TEXT) + ENCODERS[coding](b"!") + b"\r\n"
    assert decompress(encoded, coding, 2**20) == (TEXT + b"!", True)


def test_a_coding_that_is_none_is_ignored():
    assert decompress(b"text", "UTF-8", 100) == (b"text", True)


@pytest.mark.parametrize(
    ("sent", "headers"),
    [
        (b"half", {"Content-Length": "100"}),
        (b"4\r\nhalf\r\n", {"Transfer-Encoding": "chunked"}),
        (gzip.compress(TEXT)[:5000], {"Content-Encoding": "gzip"}),
        (b"not gzip", {"Content-Encoding": "gzip"}),
    ],
    ids=["length", "chunks", "gzip", "damaged"],
)
def test_a_truncated_body_is_no_success(resident, site, sent, headers):
    site["/"] = lambda hit: Reply(iter([sent]), headers=headers)
    problem = resident.problem(site.url())
    assert (problem.code, len(site.paths())) == (Code.UNREACHABLE, 3)
    assert "cut short" in problem.detail


def test_an_endless_body_ends_at_the_limit(resident, site):
    site["/"] = Reply(itertools.repeat(bytes(2**20)))
    problem = resident.problem(site.url())
    assert (problem.code, site.paths()) == (Code.UPSTREAM_TOO_LARGE, ["/"])
    assert "50 MB" in problem.detail


def test_a_declared_size_is_refused_unread(resident, site):
    site["/"] = Reply(iter([]), headers={"Content-Length": str(2**40)})
    assert resident.problem(site.url()).code is Code.UPSTREAM_TOO_LARGE


def test_an_endless_error_page_still_gives_its_status(resident, site):
    site["/"] = Reply(itertools.repeat(bytes(2**16)), status=404)
    assert resident.fetch(site.url()).status == 404


def test_a_content_type_check_ends_the_fetch_before_the_body(resident, site):
    def refuse(media_type):
        raise LookupError(media_type)

    site["/"] = Reply(itertools.repeat(b"x"), content_type="Video/MP4; codecs=x")
    with pytest.raises(LookupError, match=r"^video/mp4$"):
        resident.fetch(site.url(), check_content_type=refuse)


def test_responses_that_are_kept_do_not_hold_back_the_next(resident, site):
    site["/"] = Reply(bytes(2**21))
    fetches = [Fetch(timeout=30) for _ in range(5)]
    kept = [resident.run(resident.scraper.fetch(site.url(), fetch)) for fetch in fetches]
    assert [len(response.body) for response in kept] == [2**21] * 5
    assert resident.spider.settings.getint("RESPONSE_MAX_ACTIVE_SIZE") == 0


def test_endless_layers_and_streams_are_not_decoded():
    layered = b"text"
    for _ in range(6):
        layered = gzip.compress(layered)
    assert not decompress(layered, "gzip," * 6, 2**20).whole
    assert not decompress(gzip.compress(b"") * 60_000, "gzip", 2**20).whole


def test_a_body_in_tiny_pieces_takes_no_more_memory_than_its_size():
    answer = Answer(lambda: None)
    tracemalloc.start()
    for number in range(20_000):
        answer.add(number.to_bytes(2))
    held = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/messages.py")])
    tracemalloc.stop()
    assert sum(trace.size for trace in held.traces) < 2 * len(answer.body)


@pytest.mark.parametrize(
    ("head", "is_reused"),
    [
        (b"204 No Content\r\nContent-Length: 0", True),
        (b"304 Not Modified\r\nContent-Length: 40", True),
        (b"204 No Content\r\nContent-Length: 40", False),
        (b"205 Reset Content\r\nTransfer-Encoding: chunked", False),
    ],
)
def test_a_connection_is_not_reused_while_a_stray_body_may_come(head, is_reused):
    parser = AnswerParser(Answer(lambda: None), is_head=False, may_lack_head=False)
    parser.feed(b"HTTP/1.1 %s\r\n\r\n" % head)
    assert (parser.is_done, parser.keeps_alive) == (True, is_reused)

"""What nginx never does, from a server that the `jh2` library speaks for."""

import asyncio
import ssl

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from jh2.config import H2Configuration
from jh2.connection import H2Connection
from jh2.errors import ErrorCodes
from jh2.events import RequestReceived
from jh2.settings import SettingCodes

from crawler.fetching.transport import frames, http2
from crawler.fetching.transport.messages import Message
from crawler.fetching.transport.routes import Link
from lacewing.problems import Code
from tests.harness.certificates import Certificate

OK = [(b":status", b"200"), (b"content-type", b"text/plain")]


@pytest.fixture
def resident(make_resident, trusted):
    return make_resident()


@pytest.fixture
def serve(resident, trusted, tmp_path):
    """`answer(h2, stream, headers)` answers all but robots.txt. Gives the server's URL."""
    context, servers = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    leaf = Certificate("Leaf", trusted, host="127.0.0.1")
    context.load_cert_chain(leaf.write_with_key(tmp_path / "leaf.pem"))
    context.set_alpn_protocols(["h2", "http/1.1"])

    class Server(asyncio.Protocol):
        def __init__(self, answer):
            self.answer, self.h2 = answer, H2Connection(H2Configuration(client_side=False))

        def connection_made(self, transport):
            self.transport = transport
            self.h2.initiate_connection()

        def data_received(self, data):
            if data.startswith(b"GET"):
                self.transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\none")
                return
            for event in self.h2.receive_data(data):
                if isinstance(event, RequestReceived):
                    if (headers := dict(event.headers))[b":path"] == b"/robots.txt":
                        self.h2.send_headers(event.stream_id, OK, end_stream=True)
                    else:
                        self.answer(self.h2, event.stream_id, headers)
            self.transport.write(self.h2.data_to_send())

    def start(answer):
        starting = resident.loop.create_server(lambda: Server(answer), "127.0.0.1", ssl=context)
        servers.append(resident.run(starting))
        return f"https://127.0.0.1:{servers[-1].sockets[0].getsockname()[1]}/"

    yield start
    for server in servers:
        resident.loop.call_soon_threadsafe(server.close)


def test_hints_padding_trailers_and_long_headers(resident, serve):
    def answer(h2, stream, headers):
        h2.update_settings({SettingCodes.HEADER_TABLE_SIZE: 0})
        h2.ping(b"12345678")
        h2.send_headers(stream, [(b":status", b"103"), (b"link", b"</a>")])
        h2.send_headers(stream, [*OK, (b"x-echo", headers[b"x-long"] + b"\xe9")])
        h2.send_data(stream, b"padded", pad_length=200)
        h2.send_headers(stream, [(b"x-trailer", b"1")], end_stream=True)

    url, long = serve(answer), "~" * 40_000
    for _ in range(3):
        response = resident.fetch(url, headers={"X-Long": long}, hops=(hops := []))
        assert (response.body, response.protocol, len(hops)) == (b"padded", "h2", 1)
        assert response.headers[b"X-Echo"] == long.encode() + b"\xe9"


def test_the_connections_window_is_refilled(resident, serve, monkeypatch):
    def answer(h2, stream, headers):
        h2.send_headers(stream, OK)
        h2.send_data(stream, bytes(16_000), end_stream=True)

    monkeypatch.setattr(http2, "RECEIVE_WINDOW", 40_000)
    url, hops = serve(answer), []
    assert [len(resident.fetch(url, hops=hops).body) for _ in range(20)] == [16_000] * 20
    assert len(hops) == 20


def test_a_body_shorter_than_its_length_fails(resident, serve):
    def answer(h2, stream, headers):
        h2.send_headers(stream, [*OK, (b"content-length", b"100")])
        h2.send_data(stream, b"half", end_stream=True)

    assert "cut short" in resident.problem(serve(answer)).detail


def test_a_header_with_a_line_break_is_skipped(resident, serve):
    def answer(h2, stream, headers):
        h2.send_headers(stream, [*OK, (b"etag", b"1\r\nx: y")], end_stream=True)

    assert list(resident.fetch(serve(answer)).headers) == [b"Content-Type"]


def test_a_server_may_ask_for_http1(resident, serve):
    url = serve(lambda h2, stream, _: h2.reset_stream(stream, ErrorCodes.HTTP_1_1_REQUIRED))
    assert (resident.fetch(url, hops=(hops := [])).body, len(hops)) == (b"one", 1)


def test_a_connection_that_went_silent_is_replaced(resident, serve):
    silent = []

    def answer(h2, stream, headers):
        if headers[b":path"] == b"/freeze":
            silent.append(h2)
        if h2 not in silent:
            h2.send_headers(stream, OK, end_stream=True)

    url = serve(answer)
    resident.fetch(url), resident.fetch(url)
    assert resident.problem(f"{url}freeze", timeout=0.5).code is Code.TIMEOUT
    assert resident.fetch(url).status == 200


class Nowhere(asyncio.Transport):
    transport = property(lambda self: self)
    write = abort = is_closing = lambda *_: None


FRAMES = st.builds(
    frames.frame,
    st.integers(0, 10),
    st.sampled_from([0, 1, 4, 5, 8, 0x2C]),
    st.sampled_from([0, 1, 3]),
    st.sampled_from([b"\x88", bytes(4), bytes(6), bytes(8)]) | st.binary(max_size=12),
)


@example([frames.frame(frames.HEADERS, frames.END_HEADERS, 1, b"w")])
@given(st.lists(FRAMES, max_size=8))
def test_any_frames_end_in_an_answer_or_a_problem(sent):
    connection = http2.Http2Connection(Link(None, Nowhere()), "a.test", lambda _: None)
    answer = connection.send(Message("POST", "https://a.test/", [], bytes(70_000)))
    connection.data_received(b"".join(sent))
    connection.connection_lost(None)
    assert answer.has_ended
    assert answer.status or answer.failure

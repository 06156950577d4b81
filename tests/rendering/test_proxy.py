"""Tunnels through the operator's proxy, which no plain page uses."""

import asyncio

import pytest

from crawler.browser.proxy import GuardedProxy, ProxyPolicy
from crawler.fetching.guard import AddressGuard
from crawler.fetching.transport.routes import Router
from crawler.running import run

WEBSOCKET = b"GET /live HTTP/1.1\r\nHost: 127.0.0.1:9\r\nUpgrade: websocket\r\n\r\n"


async def through_the_proxy(sent, allowed):
    """What the operator's proxy was asked, and what came back from it: it echoes."""
    heads = []

    async def upstream(reader, writer):
        heads.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        writer.write(await reader.readexactly(len(sent)))
        writer.close()

    async with await asyncio.start_server(upstream, "127.0.0.1", 0) as server:
        proxy = GuardedProxy()
        address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        proxy.policy = ProxyPolicy(Router(AddressGuard(allowed), [address]))
        port = int((await proxy.start())["server"].rpartition(":")[2])
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"\x05\x01\x00" + b"\x05\x01\x00\x03\x09127.0.0.1\x00\x09" + sent)
        received = await reader.read()
        writer.close()
        proxy.close()
    return heads, received


@pytest.mark.parametrize("sent", [b"\x16\x03\x01hello", WEBSOCKET], ids=["tls", "websocket"])
def test_tls_and_websockets_are_tunnelled(sent):
    heads, received = run(through_the_proxy(sent, ["127.0.0.1/32"]))
    assert heads == [b"CONNECT 127.0.0.1:9 HTTP/1.1\r\nHost: 127.0.0.1:9\r\n\r\n"]
    assert received.endswith(sent)


def test_the_guard_decides_before_the_operators_proxy_is_asked():
    assert run(through_the_proxy(b"\x16", []))[0] == []

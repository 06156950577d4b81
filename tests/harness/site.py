"""A real web site on loopback, whose pages a test sets and whose log it reads."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# A shared stack remembers a host's pause, Crawl-delay and robots.txt, so no site gets an old port.
_USED_PORTS = set()


@dataclass
class Reply:
    """`body` is text, bytes, or an iterator of bytes that is sent until it ends."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"
    delay: float = 0


@dataclass
class Hit:
    method: str
    path: str
    headers: Message
    body: bytes
    at: float
    client: str = ""


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def article(title, *links, text=None):
    """A small page with enough prose to be read as an article."""
    text = text or f"This is the page called {title}, and it has a full sentence to read."
    anchors = "".join(f'<li><a href="{link}">Go to {link}</a></li>' for link in links)
    return (
        f"<!doctype html><html lang='en'><title>{title}</title>"
        f"<main><h1>{title}</h1><p>{text}</p></main><nav><ul>{anchors}</ul></nav></html>"
    )


class Site:
    """`site[path] = page`, where a page is HTML, a `Reply`, or a function from a `Hit` to either.

    A path matches with its query first, then without it, then `"*"`. Anything else is a 404,
    as is a function's None. `"*"` never stands in for /robots.txt.
    """

    def __init__(self, host="127.0.0.1", ssl_context=None, port=0):
        self.pages = {}
        self.hits = []
        server_class = _IPv6Server if ":" in host else _Server
        self._server = server_class((host, port), _Handler)
        while not port and self._server.server_address[1] in _USED_PORTS:
            self._server.server_close()
            self._server = server_class((host, port), _Handler)
        _USED_PORTS.add(self._server.server_address[1])
        self._server.site = self
        if ssl_context:
            self._server.socket = ssl_context.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        name = f"[{host}]" if ":" in host else host
        self.origin = f"{'https' if ssl_context else 'http'}://{name}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __setitem__(self, path, page):
        self.pages[path] = page

    def url(self, path="/"):
        return self.origin + path

    def paths(self):
        """What was asked for, in order, robots.txt aside."""
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]

    def stop(self):
        self._server.stopped = True
        self._server.shutdown()
        self._server.server_close()

    def answer(self, hit):
        self.hits.append(hit)
        keys = (hit.path, hit.path.partition("?")[0], "*" if hit.path != "/robots.txt" else "")
        page = next((self.pages[key] for key in keys if key in self.pages), None)
        if callable(page):
            page = page(hit)
        if page is None:
            return Reply("<h1>Not found</h1>", status=404)
        return page if isinstance(page, Reply) else Reply(page)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    stopped = False

    def handle_error(self, request, client_address):
        """Clients under test hang up on purpose."""


class _IPv6Server(_Server):
    address_family = socket.AF_INET6


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.server.stopped:
            self.close_connection = True
            return
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        client = self.client_address[0]
        hit = Hit(self.command, self.path, self.headers, sent, time.monotonic(), client)
        reply = self.server.site.answer(hit)
        time.sleep(reply.delay)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        if reply.content_type:
            self.send_header("Content-Type", reply.content_type)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if isinstance(body, bytes):
            self.send_header("Content-Length", str(len(body)))
            body = [body]
        else:
            self.send_header("Connection", "close")
        self.end_headers()
        with suppress(OSError):
            for chunk in body:
                self.wfile.write(chunk)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *args):
        pass

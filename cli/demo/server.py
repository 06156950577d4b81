"""Serves the shop, its help, its login, and a stand-in for a chat room."""

import re
import secrets
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from cli import terminal
from cli.demo import account, help, shop
from lacewing.problems import Code, Problem

_COOKIE = f"login={secrets.token_hex(16)}"
_MAX_BODY_BYTES = 2**20
_chat: list[str] = []


def serve(port: int) -> None:
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
    except OSError as error:
        detail = f"Port {port} cannot be used: {error.strerror}."
        raise Problem(Code.CONFLICT, detail, hint="Choose another with `port`.") from None
    with server, suppress(KeyboardInterrupt):
        terminal.write(f"The shop is ready at http://127.0.0.1:{server.server_port}/products")
        server.serve_forever()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path = urlsplit(self.path).path
        if path == "/robots.txt":
            self._send(shop.ROBOTS, kind="plain")
        elif path == "/chat":
            self._send("".join(_chat), kind="plain")
        elif path == "/login":
            self._send(account.LOGIN_PAGE)
        elif not path.startswith("/account/"):
            self._send(shop.page_at(self.path) or help.page_at(path))
        elif _COOKIE in self.headers.get("Cookie", ""):
            self._send(account.page_at(path))
        else:
            self._send("", headers={"Location": "/login"})

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        size = min(int(length), _MAX_BODY_BYTES) if length.isdecimal() else 0
        body = self.rfile.read(size).decode(errors="replace")
        form = dict(parse_qsl(body))
        if self.path == "/chat":
            _chat.append(body + "\n")
            self._send("ok", kind="plain")
        elif self.path == "/login":
            if (form.get("user"), form.get("password")) == (account.USER, account.PASSWORD):
                self._send("", headers={"Location": "/account/", "Set-Cookie": _COOKIE})
            else:
                self._send(account.LOGIN_PAGE)
        elif (ware := shop.ware_at(self.path)) and re.fullmatch(
            r"[0-9]{1,9}(\.[0-9]+)?", form.get("price", "")
        ):
            ware.price = f"{float(form['price']):.2f}"
            self._send(f"{ware.name} now costs €{ware.price}.\n", kind="plain")
        else:
            self._send(None)

    def _send(
        self, page: str | None, kind: str = "html", headers: dict[str, str] | None = None
    ) -> None:
        """None is a 404, and `headers` make a redirect."""
        body = (shop.layout("No such page", "") if page is None else page).encode()
        self.send_response(303 if headers else 404 if page is None else 200)
        self.send_header("Content-Type", f"text/{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        terminal.say(format % arguments)

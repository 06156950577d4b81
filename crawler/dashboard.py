"""Scrapyd's web root, closed to other sites' pages.

Scrapyd runs whatever is posted to it, and any page in a browser can post to a loopback port.
"""

import os
from typing import Any
from urllib.parse import urlsplit

from scrapyd.config import Config
from scrapyd.interfaces import IEnvironment
from scrapyd.website import Root
from twisted.web import pages
from twisted.web.server import Request

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Dashboard(Root):  # type: ignore[misc]
    def __init__(self, config: Config, app: Any) -> None:
        super().__init__(config, app)
        # Scrapyd would put scrapy.cfg's module in its place.
        if module := os.getenv("SCRAPY_SETTINGS_MODULE"):
            app.getComponent(IEnvironment).settings["default"] = module
        self._has_password = all(
            os.getenv(f"SCRAPYD_{name.upper()}") or config.get(name, "")
            for name in ("username", "password")
        )

    def getChildWithDefault(self, path: bytes, request: Request) -> Any:
        host = request.getHeader("Host") or ""
        origin = request.getHeader("Origin")
        if origin and urlsplit(origin).netloc != host:
            return pages.forbidden(message="Another site's page may not call Scrapyd.")
        # A page whose own name has been pointed at this machine still sends that name.
        if not self._has_password and urlsplit(f"//{host}").hostname not in _LOOPBACK:
            return pages.forbidden(message="Call Scrapyd on localhost, or give it a password.")
        # Scrapyd's queue fails on an argument called `name`. To our spiders, `Name` is the same.
        if path == b"schedule.json" and request.args and b"name" in request.args:
            request.args[b"Name"] = request.args.pop(b"name")
        return super().getChildWithDefault(path, request)

"""A cursor holds the next page's URL, signed for one list. So it leads only where the site did."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import orjson

from lacewing.problems import invalid
from sites.catalog.entries import Address, SiteEntry

_SIGNATURE_BYTES = 16


class Cursors:
    """`secret` is called once, when the first cursor is made or read."""

    def __init__(self, secret: Callable[[], bytes]) -> None:
        self._secret = cache(secret)

    def make(self, site: SiteEntry, first: Address, url: str) -> str:
        signed = orjson.dumps([site.domain, site.version, first, url])
        signature = hmac.digest(self._secret(), signed, "sha256")[:_SIGNATURE_BYTES]
        return urlsafe_b64encode(signature + url.encode()).decode().rstrip("=")

    def url_in(self, site: SiteEntry, first: Address, cursor: str) -> str:
        with suppress(ValueError):
            url = urlsafe_b64decode(f"{cursor}==")[_SIGNATURE_BYTES:].decode()
            if hmac.compare_digest(self.make(site, first, url), cursor):
                return url
        raise invalid(
            "`cursor` is not one of this list's, or is from another version of the site.",
            "Send it with the parameters and locale that it came from, or start again without it.",
        )

"""Tells a page that lacks content because a request failed from one that only lost a beacon."""

from dataclasses import dataclass

from playwright.async_api import Request, Response

from crawler.browser.stability import is_same_site
from crawler.browser.tab import Tab
from lacewing.urls import without_credentials

_BRINGS_DATA = frozenset({"fetch", "script", "xhr"})
_BLOCKED = "net::ERR_BLOCKED_BY_CLIENT"
# The page gave it up, or Chromium's network process died.
_ABORTED = "net::ERR_ABORTED"
_MAY_PASS = (408, 425)


@dataclass(frozen=True)
class FailedRequest:
    # Without its query, which may hold a token.
    url: str
    cause: str
    is_transient: bool

    def __str__(self) -> str:
        return f"The page is incomplete: its request for {self.url[:200]} {self.cause}."


class FailureWatcher:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._failed: dict[str, FailedRequest] = {}
        # The shown document's requests that have no answer yet.
        self._open: set[Request] = set()

    def start(self) -> None:
        self._tab.page.on("request", self._on_request)
        self._tab.page.on("response", self._on_response)
        self._tab.page.on("requestfailed", self._on_failure)

    def stop(self) -> None:
        self._tab.page.remove_listener("request", self._on_request)
        self._tab.page.remove_listener("response", self._on_response)
        self._tab.page.remove_listener("requestfailed", self._on_failure)

    async def cause_of_gap(self, unanswered: str | None) -> FailedRequest | None:
        """The failure that the page shows the lack of. `unanswered` was waited for in vain."""
        failed = list(self._failed.values())
        if unanswered:
            failed.append(FailedRequest(unanswered, "was not answered in time", False))
        if not failed or not (lack := await self._tab.call("lacks")):
            return None
        own = [one for one in failed if is_same_site(one.url, self._tab.page.url)]
        transient = [one for one in own if one.is_transient]
        if lack == "empty":
            return next(iter(transient), None)
        # On a long page, what another site fails to send is a widget.
        suspects = transient or own or (failed if lack == "unfinished" else [])
        return next(iter(suspects), None)

    def _on_request(self, request: Request) -> None:
        self._open.add(request)

    def _on_response(self, response: Response) -> None:
        status = response.status
        if response.request.resource_type == "document" and not response.frame.parent_frame:
            self._failed.clear()
            self._open.clear()
        self._open.discard(response.request)
        if status < 400:
            # The page may have tried again by itself.
            self._failed.pop(response.url, None)
            self._failed.pop(_without_query(response.url), None)
        else:
            self._note(response.request, f"got {status}", status >= 500 or status in _MAY_PASS)

    def _on_failure(self, request: Request) -> None:
        failure = request.failure or ""
        is_given_up = failure == _ABORTED and request not in self._open
        if not (is_given_up or failure.startswith(_BLOCKED)):
            self._note(request, f"failed ({failure})", True)

    def _note(self, request: Request, cause: str, is_transient: bool) -> None:
        if request.resource_type in _BRINGS_DATA and request.url.startswith("http"):
            address = _without_query(request.url)
            # A page that gives a request up mostly asks again with another query.
            key = address if request.failure == _ABORTED else request.url
            self._failed[key] = FailedRequest(address, cause, is_transient)


def _without_query(url: str) -> str:
    return without_credentials(url.partition("?")[0])

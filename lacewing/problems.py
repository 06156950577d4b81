"""The error catalogue. Code raises a `Problem`; each interface renders it in one place."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any, Self


class Code(Enum):
    """Each kind of failure: its wire name, HTTP status, retryability, title and usual cure."""

    INVALID_PARAMETER = (
        "REQUEST::INVALID_PARAMETER", 400, False, "A parameter is not valid",
        "Correct the parameter that the message names.",
    )  # fmt: skip
    ADDRESS_REFUSED = (
        "REQUEST::ADDRESS_REFUSED", 403, False, "The address is private",
        "To fetch it, the operator adds its network to LACEWING_ALLOW_NETWORKS.",
    )  # fmt: skip
    NOT_FOUND = (
        "REQUEST::NOT_FOUND", 404, False, "Not found",
        "Check the path, the id and the key that you sent.",
    )  # fmt: skip
    METHOD_NOT_ALLOWED = (
        "REQUEST::METHOD_NOT_ALLOWED", 405, False, "The route does not take this method",
        "Use a method from the Allow header.",
    )  # fmt: skip
    CONFLICT = (
        "REQUEST::CONFLICT", 409, False, "The request conflicts with the current state",
        "Read the current state, then send a request that fits it.",
    )  # fmt: skip
    BEYOND_RETENTION = (
        "REQUEST::BEYOND_RETENTION", 410, False, "It is no longer kept",
        "Run it again, or raise LACEWING_RETENTION to keep things longer.",
    )  # fmt: skip
    REQUEST_TOO_LARGE = (
        "REQUEST::TOO_LARGE", 413, False, "The request is too large",
        "Send less in one request.",
    )  # fmt: skip
    MISSING_KEY = (
        "AUTH::MISSING_KEY", 401, False, "An API key is needed",
        "Send it as 'Authorization: Bearer KEY' or 'X-API-Key: KEY', never in the query.",
    )  # fmt: skip
    INVALID_KEY = (
        "AUTH::INVALID_KEY", 401, False, "The API key is not valid",
        "Check that the key is whole and has not been revoked.",
    )  # fmt: skip
    INSUFFICIENT_SCOPE = (
        "AUTH::INSUFFICIENT_SCOPE", 403, False, "The key lacks a scope",
        "Use a key that has the scope that the detail names.",
    )  # fmt: skip
    FORBIDDEN = (
        "AUTH::FORBIDDEN", 403, False, "The request is not allowed",
        "Call the server directly on localhost, or give it keys with LACEWING_API_KEYS.",
    )  # fmt: skip
    RATE = (
        "LIMIT::RATE", 429, True, "Too many requests",
        "Wait for Retry-After seconds, then send it again.",
    )  # fmt: skip
    HOST_BUSY = (
        "LIMIT::HOST_BUSY", 429, True, "The target host has no free turn",
        "Wait for Retry-After seconds. For many URLs of one host, use a batch, which queues them.",
    )  # fmt: skip
    QUEUE_FULL = (
        "LIMIT::QUEUE_FULL", 429, True, "Too much work is waiting",
        "Wait for Retry-After seconds, or cancel work that you no longer need.",
    )  # fmt: skip
    CREDITS = (
        "LIMIT::CREDITS", 402, False, "The account is out of credits",
        "Ask the operator for more, or wait for the allowance to renew.",
    )  # fmt: skip
    ROBOTS_DISALLOWED = (
        "UPSTREAM::ROBOTS_DISALLOWED", 502, False, "robots.txt disallows this page",
        "There is no override. Ask the site's owner to allow Lacewing.",
    )  # fmt: skip
    BLOCKED = (
        "UPSTREAM::BLOCKED", 502, False, "The site blocked the request",
        "Lacewing does not evade blocks. Ask the site's owner, or have it read a saved copy.",
    )  # fmt: skip
    LOGIN_REQUIRED = (
        "UPSTREAM::LOGIN_REQUIRED", 502, False, "The page needs a login",
        "Give a `session` that is logged in, or send credentials in `custom_headers`.",
    )  # fmt: skip
    STATUS = (
        "UPSTREAM::STATUS", 502, False, "The site answered with an error",
        "Check the URL, and that the page opens in a browser.",
    )  # fmt: skip
    UNREACHABLE = (
        "UPSTREAM::UNREACHABLE", 502, True, "The site could not be reached",
        "Check the host name and port, and that the site is up.",
    )  # fmt: skip
    TLS = (
        "UPSTREAM::TLS", 502, False, "No secure connection could be made",
        "If the site has no TLS, use http://. To trust a private CA, set SSL_CERT_FILE.",
    )  # fmt: skip
    REDIRECT_LOOP = (
        "UPSTREAM::REDIRECT_LOOP", 502, False, "The site redirects without end",
        "Open the URL in a browser, and scrape the address where it lands.",
    )  # fmt: skip
    UPSTREAM_TOO_LARGE = (
        "UPSTREAM::TOO_LARGE", 502, False, "The response is too large",
        "Download a file of this size with another tool.",
    )  # fmt: skip
    TIMEOUT = (
        "UPSTREAM::TIMEOUT", 504, True, "The site did not answer in time",
        "Raise `timeout`, or try again later.",
    )  # fmt: skip
    EMPTY = (
        "PAGE::EMPTY", 422, False, "The page has no text",
        "If scripts build the page, use mode=dynamic.",
    )  # fmt: skip
    UNSUPPORTED = (
        "PAGE::UNSUPPORTED", 422, False, "This kind of file cannot be read",
        "Lacewing reads HTML, PDF, Office files, EPUB, CSV, plain text, Markdown, JSON and XML.",
    )  # fmt: skip
    TOO_COMPLEX = (
        "PAGE::TOO_COMPLEX", 422, False, "The page is past a limit",
        "Read a smaller part of it.",
    )  # fmt: skip
    VALUE_NOT_FOUND = (
        "PAGE::VALUE_NOT_FOUND", 422, False, "The example's values are not on the page",
        "Give each value as the page shows it. If scripts add it, use mode=dynamic.",
    )  # fmt: skip
    DROPPED = (
        "PAGE::DROPPED", 422, False, "A Scrapy component dropped the page",
        "The operator checks the pipelines and middlewares in SCRAPY_SETTINGS_MODULE.",
    )  # fmt: skip
    ACTION_FAILED = (
        "BROWSER::ACTION_FAILED", 422, False, "A browser action failed",
        "Check the step's selector; a screenshot shows what the browser saw.",
    )  # fmt: skip
    BROWSER_UNAVAILABLE = (
        "BROWSER::UNAVAILABLE", 503, False, "No browser is available",
        "Install Chromium (`apt install chromium`, `playwright install chromium`), or set"
        " LACEWING_CHROMIUM to its path.",
    )  # fmt: skip
    MODEL_FAILED = (
        "MODEL::FAILED", 502, True, "The language model did not answer",
        "The operator checks the model's server, and its address, name and key.",
    )  # fmt: skip
    MODEL_INVALID = (
        "MODEL::INVALID_ANSWER", 502, False, "The language model's answer is not valid",
        "Make the schema simpler, allow null where a page may lack a value, or use a larger model.",
    )  # fmt: skip
    NO_MATCHING_SITE = (
        "SITE::NO_MATCHING_SITE", 404, False, "No typed site serves this host",
        "/v1/sites lists the sites. A scrape reads any other page.",
    )  # fmt: skip
    NO_MATCHING_RESOURCE = (
        "SITE::NO_MATCHING_RESOURCE", 422, False, "The site has no resource at this URL",
        "/v1/sites/DOMAIN lists its resources and their URLs.",
    )  # fmt: skip
    SITE_VERSION_MISMATCH = (
        "SITE::VERSION_MISMATCH", 409, False, "The site is installed in another major version",
        "Check your code against the schemas at /v1/sites/DOMAIN, then send the new `version`.",
    )  # fmt: skip
    INVALID_DATA = (
        "SITE::INVALID_DATA", 502, False, "The page's data does not fit its schema",
        "The site's markup may have changed. Its spider needs mending for the field named.",
    )  # fmt: skip
    EXTRACTION_FAILED = (
        "SITE::EXTRACTION_FAILED", 502, False, "The site's spider failed on this page",
        "The site's markup may have changed. The log has the traceback.",
    )  # fmt: skip
    UNAVAILABLE = (
        "SERVICE::UNAVAILABLE", 503, True, "The service is not available",
        "Try again shortly; /health shows what is down.",
    )  # fmt: skip
    NOT_CONFIGURED = (
        "SERVICE::NOT_CONFIGURED", 503, False, "The server is not set up for this",
        "The operator sets what the detail names.",
    )  # fmt: skip
    INTERNAL = (
        "SERVICE::INTERNAL", 500, False, "Lacewing failed",
        "This is a fault in Lacewing. The server's log has more under this request id.",
    )  # fmt: skip

    def __init__(self, path: str, status: int, retryable: bool, title: str, hint: str) -> None:
        self.wire_name = f"ERR::{path}"
        self.anchor = path.replace("::", "_")
        self.status = status
        self.retryable = retryable
        self.title = title
        self.hint = hint


_BY_WIRE_NAME = {code.wire_name: code for code in Code}


@dataclass(frozen=True)
class RequestContext:
    """The request that a problem belongs to. Empty where no server is involved."""

    server_url: str = ""
    request_id: str | None = None
    instance: str | None = None


class Problem(Exception):
    """A failure that names its cause (`detail`) and its cure (`hint`)."""

    def __init__(
        self,
        code: Code,
        detail: str,
        *,
        hint: str | None = None,
        target_status: int | None = None,
        retry_after: float | None = None,
        retryable: bool | None = None,
        occasion: RequestContext | None = None,
    ) -> None:
        # Pickle rebuilds an exception from these, and then restores its attributes.
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.hint = hint or code.hint
        self.target_status = target_status
        self.retry_after = None if retry_after is None else max(1, math.ceil(retry_after))
        self.retryable = code.retryable if retryable is None else retryable
        self.occasion = occasion or RequestContext()

    def __str__(self) -> str:
        return f"{self.code.wire_name}: {self.detail}"

    @property
    def is_gone(self) -> bool:
        """Whether the site says that it has no such page, and is not just down."""
        return self.code is Code.STATUS and self.target_status in (404, 410) and not self.retryable

    def to_dict(self, request_context: RequestContext | None = None) -> dict[str, Any]:
        request_context = request_context or self.occasion
        doc_url = f"{request_context.server_url}/errors#{self.code.anchor}"
        body = {
            "type": doc_url,
            "title": self.code.title,
            "status": self.code.status,
            "code": self.code.wire_name,
            "detail": self.detail,
            "retryable": self.retryable,
            "doc_url": doc_url,
            "request_id": request_context.request_id,
            "instance": request_context.instance,
            "target_status": self.target_status,
            "diagnostics": {"hint": self.hint},
        }
        if self.retry_after is not None:
            body["retry_after"] = self.retry_after
        return body

    @classmethod
    def from_dict(cls, body: Mapping[str, Any]) -> Self:
        return cls(
            _BY_WIRE_NAME.get(body["code"], Code.INTERNAL),
            body["detail"],
            hint=body["diagnostics"]["hint"],
            target_status=body["target_status"],
            retry_after=body.get("retry_after"),
            retryable=body["retryable"],
            occasion=RequestContext(
                body["doc_url"].partition("/errors#")[0], body["request_id"], body["instance"]
            ),
        )


def invalid(detail: str, hint: str | None = None) -> Problem:
    return Problem(Code.INVALID_PARAMETER, detail, hint=hint)

"""One call to the API, as data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, Self
from urllib.parse import quote
from uuid import uuid4

import orjson

from lacewing.problems import invalid

_IDEMPOTENCY_HEADER = "Idempotency-Key"


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    # Such a call is retried for longer, so that it outlasts a restart of the server.
    follows_job: bool = False
    # A scrape that may be repeated with a `max_age`.
    cacheable: bool = False

    @property
    def is_repeatable(self) -> bool:
        """Whether making it twice does no more than making it once."""
        return self.method != "POST" or _IDEMPOTENCY_HEADER in self.headers

    def with_fields(self, **more: Any) -> Self:
        return replace(self, fields={**self.fields, **more})

    def with_header(self, name: str, value: str) -> Self:
        return replace(self, headers={**self.headers, name: header_value(name, value)})

    def once(self, idempotency_key: str | None = None) -> Self:
        """The call under a key, so that repeating it neither makes a second job nor costs more."""
        return self.with_header(_IDEMPOTENCY_HEADER, idempotency_key or uuid4().hex)

    def repeated(self, seconds: float) -> Self:
        """The call for `seconds` after its first try. If only that one's answer was lost, its page
        is in the server's cache: as fresh as was asked for, and need not be fetched again."""
        return self.with_fields(max_age=seconds) if self.cacheable else self

    def encoded(self) -> dict[str, Any]:
        """Its fields as arguments for httpx."""
        if self.method in ("POST", "PATCH"):
            return {"content": _json(self.fields)}
        given = ((name, value) for name, value in self.fields.items() if value is not None)
        return {"params": {name: _in_query(value) for name, value in given}}


def making(path: str, fields: Mapping[str, Any]) -> Call:
    """The POST that makes a job or monitor. `fields` may hold the caller's `idempotency_key`."""
    sent = dict(fields)
    key = sent.pop("idempotency_key", None)
    return Call("POST", path, sent).once(key)


def path_of(*segments: str) -> str:
    """A path under /v1. No id or name can lead out of its own segment."""
    for segment in segments:
        if not isinstance(segment, str) or segment in ("", ".", "..") or "/" in segment:
            raise invalid(f"{segment!r:.100} is not an id or a name.", "Pass it as you got it.")
    return "/v1/" + "/".join(quote(segment, safe="") for segment in segments)


def header_value(name: str, given: str) -> str:
    """httpx's own complaint would quote the value, which may be a secret."""
    value = given.strip().removeprefix("\ufeff")
    if not (value.isascii() and value.isprintable()):
        raise invalid(f"{name} has a character that no header can hold.", "Use printable ASCII.")
    return value


def _in_query(value: Any) -> str:
    return value if isinstance(value, str) else _json(value).decode()


def _json(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=_plain)
    except orjson.JSONEncodeError as error:
        raise invalid(
            f"The options cannot be written as JSON: {error}.",
            "Use text, numbers, lists, dicts or the dataclasses of lacewing.options.",
        ) from error


def _plain(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError

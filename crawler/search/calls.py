"""Calling the JSON API of a search backend or a language model."""

import re
from contextlib import closing
from typing import Any, NamedTuple

import orjson

from crawler.fetching.compression import ACCEPT_ENCODING, decompress
from crawler.fetching.origins import split_credentials
from crawler.fetching.state import MAX_BODY_BYTES
from crawler.fetching.transport.messages import Message
from crawler.fetching.transport.pool import ConnectionPool
from crawler.fetching.transport.routes import Router
from lacewing.problems import Problem
from lacewing.urls import clean_url


class JsonAnswer(NamedTuple):
    status: int
    # None if it is no JSON.
    body: Any
    server_timing: str


async def call_json(
    router: Router, url: str, headers: dict[str, str], sent: bytes = b""
) -> JsonAnswer:
    """A GET, or a POST if something is `sent`."""
    url, credentials = split_credentials(clean_url(url))
    headers = {"Accept-Encoding": ACCEPT_ENCODING} | credentials | headers
    fields = [(name.encode(), headers[name].encode()) for name in headers]
    message = Message("POST" if sent else "GET", url, fields, sent)
    try:
        with closing(ConnectionPool(router)) as pool, closing(await pool.send(message)) as answer:
            await answer.wait_for_body(MAX_BODY_BYTES)
        if answer.failure:
            raise answer.failure
    except Problem as problem:
        # Its address is the operator's business, and may be private.
        name = rf"(?<!\S){re.escape(message.origin.host)}(:\d+)?(?!\w)"
        problem.detail = re.sub(name, "the backend", problem.detail, count=1)
        raise
    try:
        body = orjson.loads(decompress(answer.body, answer.codings, MAX_BODY_BYTES)[0])
    except orjson.JSONDecodeError:
        body = None
    timing = b", ".join(answer.values(b"server-timing")).decode(errors="replace")
    return JsonAnswer(answer.status, body, timing)

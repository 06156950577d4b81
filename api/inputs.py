"""The fields that a request sends, in its JSON body or its query. None is silently dropped."""

import json
from base64 import b64encode
from collections.abc import Iterable
from typing import Any

import orjson
from flask import g, request
from werkzeug.exceptions import RequestEntityTooLarge

from lacewing.problems import invalid

# Room for the largest file, in base64.
MAX_BODY_BYTES = 70 * 2**20
BODY_METHODS = frozenset({"POST", "PUT", "PATCH"})


def sent_fields() -> Any:
    query = _without_repeats(request.args.items(multi=True))
    body = _form_body() if request.mimetype == "multipart/form-data" else _json_body()
    if request.method in BODY_METHODS:
        if query:
            raise invalid(
                f"Unknown query parameter `{next(iter(query))[:100]}`:"
                f" a {request.method} takes its fields in the JSON body.",
                "Move it to the body. A key goes in a header.",
            )
        # Kept for the hint of a refusal.
        g.sent_body = body
        return body
    if body:
        raise invalid(f"A {request.method} takes no body.", "Send its fields in the query.")
    return query


def _form_body() -> dict[str, Any]:
    """An upload, as the fields that JSON would have it in. The others are written as in a query."""
    request.max_content_length = MAX_BODY_BYTES
    if list(request.files) != ["file"] or len(request.files.getlist("file")) > 1:
        raise invalid(
            "A form must hold one file, in a part named `file`.",
            "Send it as `curl -F file=@report.pdf` does, or send JSON.",
        )
    upload = request.files["file"]
    given = {"filename": upload.filename} | _without_repeats(request.form.items(multi=True))
    return given | {"file": b64encode(upload.read()).decode()}


def _json_body() -> Any:
    # Werkzeug cuts a chunked body off at the limit without a word, so let one byte more through.
    request.max_content_length = MAX_BODY_BYTES + 1
    raw = request.get_data(cache=False)
    if len(raw) > MAX_BODY_BYTES:
        raise RequestEntityTooLarge
    return parse_json(raw)


def parse_json(raw: bytes | str) -> Any:
    if not raw or raw.isspace():
        return {}
    try:
        # Unlike orjson, this shows repeated names, and reads the UTF-16 that Windows shells write.
        body = json.loads(raw, object_pairs_hook=_without_repeats, parse_constant=_refuse_constant)
        orjson.dumps(body)
    except (RecursionError, orjson.JSONEncodeError):
        raise invalid(
            "The body nests deeper than 254 levels, or holds half a surrogate pair or a number"
            " past 64 bits.",
            "Send plainer JSON.",
        ) from None
    except ValueError as error:
        raise invalid(
            f"The body is not valid JSON: {error}.",
            'Send one JSON object in UTF-8, such as {"url": "https://example.com"}.',
        ) from None
    return body


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if fields.setdefault(name, value) != value:
            raise invalid(
                f"{name[:100]!r} is given twice, with different values.",
                "Give it once. In a query, a list is separated by commas.",
            )
    return fields


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")

"""Hands each finished request to the recorder."""

import time
from functools import partial

from flask import Response, g, request

from api.clients import client_address
from api.errors import request_id
from api.request_log.entries import FinishedRequest
from api.services import services
from worker import logs


def begin() -> None:
    g.started = time.time(), time.monotonic()
    logs.working_on(request_id=request_id())


def end(response: Response) -> Response:
    recorder, (started, clock) = services().recorder, g.started
    finished = partial(
        FinishedRequest,
        id=request_id(),
        started=started,
        method=request.method,
        path=request.path,
        route=request.url_rule.rule if request.url_rule else "",
        status=response.status_code,
        address=client_address(),
        caller=g.get("caller"),
        options=g.get("options"),
        problem=g.get("problem"),
        location=response.location,
    )

    def record() -> None:
        recorder.add(finished(seconds=time.monotonic() - clock))

    # A stream is recorded when it closes. A file is passed through, and never calls back.
    if response.is_streamed and not response.direct_passthrough:
        response.call_on_close(record)
    else:
        record()
    return response

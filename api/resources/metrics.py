"""Figures for Prometheus. They are kept in Redis, so every API process gives the same."""

from flask import Response

from api.routing import Routes
from api.services import services

routes = Routes("metrics", "", "Figures over all API and worker processes.", "read")


@routes.serve("GET", "/metrics", gives=["text/plain"], counted=False)
def expose() -> Response:
    """Requests, pages, errors, latency, queue depth and browser use, for Prometheus."""
    # A server that nobody watches need not hold the library in memory.
    from api.prometheus import exposition

    services().recorder.catch_up()
    return exposition()

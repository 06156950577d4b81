"""Whether the server is up, and whether it can work."""

from dataclasses import dataclass
from typing import Literal

from flask import Response
from redis import RedisError

from api.access import PUBLIC
from api.answers import json_response
from api.routing import Routes
from api.services import services
from lacewing.version import VERSION
from worker.presence import has_browser, live_workers

routes = Routes("health", "", "The state of the server.", PUBLIC)


@dataclass(frozen=True)
class Liveness:
    status: Literal["ok"]
    version: str


@dataclass(frozen=True)
class Health:
    status: Literal["ok", "unavailable"]
    version: str
    redis: bool
    store: bool
    workers: int
    # Whether a worker has a Chromium. Static scraping needs none.
    browser: bool


@routes.serve("GET", "/healthz")
def liveness() -> Liveness:
    """Whether this process is up."""
    return Liveness("ok", VERSION)


@routes.serve("GET", "/health", gives=[Health], statuses=[200, 503])
def health() -> Response:
    """Whether a scrape and a job could succeed now."""
    client = services().backend.redis
    try:
        redis, workers, browser = True, len(live_workers(client)), has_browser(client)
    except RedisError:
        redis, workers, browser = False, 0, False
    store = services().backend.store.is_reachable()
    is_ok = workers and store
    state = Health("ok" if is_ok else "unavailable", VERSION, redis, store, workers, browser)
    return json_response(state, 200 if is_ok else 503)

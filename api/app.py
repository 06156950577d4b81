"""The Flask application, configured by the environment alone."""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from flask import Blueprint, Flask, Response

from api import access, cors, errors, recording, resources
from api.clients import BehindProxies
from api.openapi import DocumentedApi
from api.routing import Routes
from api.services import EXTENSION, Services

# Pages replace the policy with their own. Anything else holds text from the web, and never runs.
_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _App(Flask):
    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No view is async, and Flask would inspect nine functions a request to find that out."""
        return func


def create_app() -> Flask:
    return connect(with_routes())


def connect(app: Flask) -> Flask:
    """Give the app its connections and threads, which must be made in the process that serves."""
    services = app.extensions[EXTENSION] = Services()
    if proxies := services.settings.trusted_proxies:
        app.wsgi_app = BehindProxies(app.wsgi_app, proxies)  # type: ignore[method-assign]
    return app


def with_routes() -> Flask:
    app = _App(__name__, static_folder=None)
    app.url_map.strict_slashes = False
    app.url_map.merge_slashes = False
    for before in (recording.begin, cors.answer_preflight, access.admit):
        app.before_request(before)
    for after in (recording.end, _add_headers, cors.add_headers, access.add_rate_headers):
        app.after_request(after)
    app.register_error_handler(Exception, errors.render)
    api = DocumentedApi(app)
    for found in iter_modules(resources.__path__, f"{resources.__name__}."):
        for value in vars(import_module(found.name)).values():
            if isinstance(value, Blueprint) and value.name not in app.blueprints:
                (api if isinstance(value, Routes) else app).register_blueprint(value)
    return app


def _add_headers(response: Response) -> Response:
    headers = response.headers
    given = set(headers.keys())
    headers.add("X-Request-Id", errors.request_id())
    for name in _SAFETY_HEADERS.keys() - given:
        headers.add(name, _SAFETY_HEADERS[name])
    return response

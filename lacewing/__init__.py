"""Lacewing's library: read a page into Markdown and typed data, or have a server do it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lacewing import compiled
from lacewing.page import Page
from lacewing.problems import Code, Problem
from lacewing.version import VERSION as __version__

if TYPE_CHECKING:
    from lacewing.client import AsyncClient, Client, JobFailed
    from lacewing.reading import read
    from lacewing.webhooks import verify_webhook

compiled.install()

__all__ = [
    "AsyncClient",
    "Client",
    "Code",
    "JobFailed",
    "Page",
    "Problem",
    "__version__",
    "read",
    "verify_webhook",
]

# Loaded on first use, so that `import lacewing` stays quick.
_LAZY = {
    "AsyncClient": "lacewing.client",
    "Client": "lacewing.client",
    "JobFailed": "lacewing.client",
    "read": "lacewing.reading",
    "verify_webhook": "lacewing.webhooks",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)

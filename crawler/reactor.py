"""Twisted's reactor, on the running event loop, for components that use its timers or threads."""

import asyncio
from contextlib import suppress
from functools import cache
from typing import Any

from scrapy.utils.reactor import install_reactor
from scrapy.utils.reactorless import install_reactor_import_hook, uninstall_reactor_import_hook

# Importing the reactor installs one, which would not be on our event loop.
forbid_reactor_import = cache(install_reactor_import_hook)


@cache
def start_reactor() -> asyncio.Task[None]:
    """A process has one reactor, so it serves the first loop that asks."""
    uninstall_reactor_import_hook(forbid_reactor_import())
    install_reactor()
    from twisted.internet import reactor

    running: Any = reactor
    running.startRunning(installSignalHandlers=False)
    return asyncio.create_task(_stop_threads_at_exit(running))


async def _stop_threads_at_exit(reactor: Any) -> None:
    """The loop cancels this as it ends. Idle threads would keep the process from exiting."""
    with suppress(asyncio.CancelledError):
        await asyncio.Future()
    if reactor.threadpool:
        reactor.threadpool.stop()

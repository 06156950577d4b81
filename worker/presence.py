"""Which worker processes are alive."""

import redis

from worker.leases import LEASE_SECONDS
from worker.scripts import Script

_PRESENCE = Script("lua/presence.lua")
# Set while any worker has a Chromium to start.
_BROWSER_KEY = "lw:workers:browser"


def announce(client: redis.Redis, worker_id: str, *, has_browser: bool = False) -> None:
    _PRESENCE(client, worker=worker_id, lease=LEASE_SECONDS)
    if has_browser:
        client.set(_BROWSER_KEY, worker_id, ex=int(LEASE_SECONDS))


def withdraw(client: redis.Redis, worker_id: str) -> None:
    _PRESENCE(client, worker=worker_id, lease=-1)


def has_browser(client: redis.Redis) -> bool:
    return bool(client.exists(_BROWSER_KEY))


def live_workers(client: redis.Redis) -> list[str]:
    return list(_PRESENCE(client))

"""Pausing a monitor for someone other than a caller who edits it."""

import orjson

from worker.backend import Backend
from worker.monitors import records
from worker.scripts import Script

_PAUSE = Script("monitors/lua/pause.lua")


def pause(backend: Backend, monitor_id: str) -> None:
    """A check that is under way ends as usual."""
    # The script refuses if the options have changed since they were read.
    while monitor := records.find(backend, monitor_id):
        former = monitor.stored_options
        options = orjson.dumps(orjson.loads(former) | {"paused": True}).decode()
        if _PAUSE(backend.redis, id=monitor_id, former_options=former, options=options):
            return

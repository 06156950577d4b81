"""Pausing a monitor for someone other than a caller who edits it."""

import orjson

from worker.backend import Backend
from worker.monitors import records
from worker.scripts import Script

_REVISE = Script("monitors/lua/revise.lua")


def pause(backend: Backend, monitor_id: str) -> None:
    """A check that is under way ends as usual."""
    # The script refuses if the options have changed since they were read.
    while monitor := records.find(backend, monitor_id):
        options = orjson.loads(monitor.stored_options) | {"paused": True}
        record = {"options": orjson.dumps(options).decode(), "paused": 1}
        former = monitor.stored_options
        if _REVISE(backend.redis, id=monitor_id, former_options=former, record=record):
            return

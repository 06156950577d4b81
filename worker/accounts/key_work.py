"""The jobs and monitors that a key started, and that go on spending after it is revoked."""

from dataclasses import replace

from lacewing.accounts import Key, KeyWork
from worker.accounts import keys
from worker.backend import Backend, newest_ids
from worker.jobs import records as jobs
from worker.monitors import pausing
from worker.monitors import records as monitors


def work_of(backend: Backend, key: Key) -> KeyWork:
    account = key.consumer_id
    monitor_ids = newest_ids(backend.redis, f"lw:account:{account}:monitor", -1, None)
    found = (monitors.find(backend, monitor_id) for monitor_id in monitor_ids)
    return KeyWork(
        **vars(key),
        jobs=[job.id for job in jobs.unfinished(backend, account) if job.key_id == key.id],
        monitors=[
            monitor.id
            for monitor in found
            if monitor and monitor.key_id == key.id and not monitor.options.paused
        ],
    )


def revoke(backend: Backend, key: Key, *, stop_work: bool) -> KeyWork:
    """Returns what still runs. The key goes first, so that it starts nothing more meanwhile."""
    keys.revoke(backend.redis, key)
    work = work_of(backend, key)
    if not stop_work:
        return work
    for job_id in work.jobs:
        jobs.finish(backend, job_id, "cancelled")
    for monitor_id in work.monitors:
        pausing.pause(backend, monitor_id)
    return replace(work, jobs=[], monitors=[])

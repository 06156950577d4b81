"""The schedule at full size, in Redis alone."""

import asyncio
import time

from redis.asyncio import Redis

from worker.monitors.checks import claim_due

CROWD = 10_000


def schedule(redis, ids, host, due):
    with redis.pipeline(transaction=False) as pipeline:
        for monitor_id in ids:
            pipeline.hset(f"lw:monitor:{monitor_id}", mapping={"scope": "page", "host": host})
        pipeline.zadd("lw:monitors:due", dict.fromkeys(ids, due)).execute()


async def held_after(ticks, redis_url):
    held = {}
    async with Redis.from_url(redis_url) as client:
        for _ in range(ticks):
            held |= await claim_due(client)
    return held


def test_idle_monitors_are_never_looked_at(redis, redis_url):
    schedule(redis, range(CROWD), "idle.test", time.time() + 3600)
    redis.config_resetstat()
    assert not asyncio.run(held_after(1, redis_url))
    stats = redis.info("commandstats")
    assert sum(command["calls"] for command in stats.values()) < 20


def test_a_due_monitor_gets_past_another_host_s_backlog_in_a_few_ticks(redis, redis_url):
    schedule(redis, range(CROWD), "crowded.test", time.time() - 60)
    schedule(redis, ["other"], "other.test", time.time() - 1)
    held = asyncio.run(held_after(11, redis_url))
    assert "other" in held.values()
    assert len(held) == 17


def test_a_check_is_leased_again_only_if_its_lease_is_not_in_the_table(redis, redis_url):
    schedule(redis, ["held", "lost"], "a.test", 1)
    leases = {monitor: lease for lease, monitor in asyncio.run(held_after(1, redis_url)).items()}
    redis.hdel("lw:leases", leases["lost"])
    redis.zadd("lw:monitors:due", dict.fromkeys(leases, 1))
    assert list(asyncio.run(held_after(1, redis_url)).values()) == ["lost"]
    assert [redis.hget(f"lw:monitor:{monitor}", "strikes") for monitor in leases] == [None, b"1"]

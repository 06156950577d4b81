"""What a killed worker leaves of its RQ queues."""

from worker.queues import JobQueue, RelayWorker


def born(redis, worker_id):
    worker = RelayWorker(JobQueue(worker_id, redis), None, None, None)
    worker.register_birth()
    return worker


def test_nothing_of_a_dead_worker_stays_for_good(redis):
    dead = born(redis, "dead")
    JobQueue("dead", redis).submit("never.taken", seconds=60)
    assert {key for key in redis.scan_iter() if redis.ttl(key) < 0} == {b"rq:workers"}
    redis.delete(dead.key)
    heir = born(redis, "heir")
    assert redis.smembers("rq:workers") == {heir.key.encode()}

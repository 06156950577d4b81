import random

import pytest

from worker.scrapes.cache import CacheSettings, PageCache

KILOBYTE = 1024


@pytest.fixture
def cache(redis):
    return PageCache(redis, CacheSettings(cache_mb=1))


def test_the_oldest_pages_go_to_keep_the_budget(cache, redis):
    noise = random.Random(1)
    for number in [*range(300), *range(290, 300)]:
        cache.put(str(number), noise.randbytes(noise.randrange(20 * KILOBYTE)))
    assert 900 * KILOBYTE < sum(map(len, redis.hvals("lw:cache:pages"))) <= 1024 * KILOBYTE
    assert cache.get("299", max_age=600) and not cache.get("0", max_age=600)


def test_a_page_too_large_to_keep_retires_its_older_copy(cache):
    cache.put("page", b"old")
    cache.put("page", random.Random(1).randbytes(100 * KILOBYTE))
    assert cache.get("page", max_age=10**12) is None


def test_a_redis_that_is_full_does_not_fail_the_page(cache, redis):
    redis.config_set("maxmemory", 1)
    try:
        cache.put("page", b"paid for")
    finally:
        redis.config_set("maxmemory", 0)
    assert cache.get("page", max_age=600) is None

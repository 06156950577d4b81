import random

import pytest

from crawler.fetching import throttle
from crawler.fetching.throttle import Throttle
from lacewing.problems import Problem
from lacewing.settings import FetchSettings

INTERVAL = 0.25


def gaps(answers):
    """The gap after each of these pairs of a status and a latency."""
    host = Throttle()
    return [host.note("a.test", INTERVAL, *answer) or 0 for answer in answers]


def test_slower_answers_get_one_request_at_a_time_until_they_recover():
    found = gaps([(200, 0.05)] * 10 + [(200, 3)] * 50 + [(200, 0.05)] * 3)
    assert set(found[:12]) == {0}
    assert set(found[12:60]) == {3}
    assert found[-1] == 0


@pytest.mark.parametrize("usual", [0.01, 2])
def test_a_steady_host_is_not_slowed_by_jitter_or_an_odd_page(usual):
    dice = random.Random(1)
    answers = [(200, usual * dice.uniform(0.8, 1.4)) for _ in range(1000)]
    answers[10::20], answers[20::20] = [(200, 20)] * 50, [(500, usual)] * 49
    assert set(gaps(answers)) == {0}


def test_a_host_whose_pages_vary_widely_is_not_slowed():
    dice = random.Random(1)
    assert not any(gaps([(200, dice.uniform(0.05, 1)) for _ in range(1000)])[50:])


def test_quick_errors_do_not_end_a_slowdown():
    assert gaps([(200, 0.05)] * 5 + [(200, 3)] * 5 + [(404, 0.001)] * 10)[-1] == 3


@pytest.mark.parametrize("status", [None, 429, 500, 503])
def test_failures_double_the_gap_and_successes_wear_it_down(status):
    found = gaps([(status, 0.01)] * 20 + [(200, 0.01)] * 12)
    assert found[:5] == [0, 0.5, 1, 2, throttle.MAX_SECONDS_FOR_FAILURES]
    assert found[19:] == sorted(found[19:], reverse=True)
    assert (found[20], found[-1]) == (1, 0)


@pytest.mark.parametrize("rate", ["a.test", "a.test=fast", "a.test=-1", "a.test=1/0", "a/b=1"])
def test_a_bad_rate_is_named(monkeypatch, rate):
    monkeypatch.setenv("LACEWING_HOST_RATES", f"b.test=2, {rate}")
    with pytest.raises(Problem, match=f"LACEWING_HOST_RATES: has '{rate}'"):
        FetchSettings.from_environment()

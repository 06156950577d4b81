import gc
from contextlib import closing
from dataclasses import replace
from functools import partial

from crawler.processes.child import RAISED, RETURNED, attempt
from crawler.processes.lockstep import in_lockstep
from crawler.processes.reading import resolve_and_read
from lacewing.options.reading import ReadingOptions
from lacewing.reading.source import Source
from lacewing.reading.stages import end_stage
from tests.harness.site import article


def reading_of(body):
    source = Source(body=body, url="https://site.example/", status=200)
    reading = resolve_and_read(source, ReadingOptions(), boilerplate=frozenset(), fingerprints=True)
    return replace(reading, page=replace(reading.page, extracted_at=""))


def test_pages_read_side_by_side_come_out_as_they_do_alone():
    bodies = [article("Mill", "/a"), "<html></html>", "Plain words.", article("Wheel", "/b", "/c")]
    tasks, outcomes = [partial(reading_of, body) for body in bodies], []
    stages = len(list(in_lockstep(tasks, outcomes)))

    assert stages > 3 * len(tasks)
    assert [kind for kind, _ in outcomes] == [RETURNED, RAISED, RETURNED, RETURNED]
    for (kind, value), task in zip(outcomes, tasks, strict=True):
        alone = attempt(task)[1]
        assert value == alone if kind == RETURNED else value.detail == alone.detail


def test_each_stage_runs_for_all_before_the_next_and_a_stop_ends_them_all():
    events = []

    def task(name):
        try:
            for stage in range(3):
                events.append(f"{name}{stage}")
                end_stage()
        finally:
            events.append(f"{name} ended")

    with closing(in_lockstep([partial(task, "a"), partial(task, "b")], [])) as stages:
        for _ in range(4):
            next(stages)
    assert events == ["a0", "b0", "a1", "b ended", "a ended"]
    assert gc.isenabled()

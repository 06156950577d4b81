"""What a monitor's conditions read of its pages: the watched text and fields."""

from collections.abc import Iterator

from crawler.crawling.earlier import Remembered
from lacewing.changes import Snapshot
from lacewing.changes.comparing import asked_for
from lacewing.changes.versions import PageVersion
from lacewing.options.monitors import MonitorOptions
from worker.backend import Backend
from worker.jobs import index, memory
from worker.monitors.conditions import Observed


def observe(url: str, title: str | None, snapshot: Snapshot, options: MonitorOptions) -> Observed:
    text = "\n".join([snapshot.text, *asked_for(snapshot, options)])
    fields = snapshot.product if snapshot.fields is None else snapshot.fields
    return Observed(url, title, text, fields)


def observe_site(backend: Backend, crawl_id: str, options: MonitorOptions) -> Iterator[Observed]:
    """The pages that this crawl read itself."""
    for row in index.rows(backend, crawl_id):
        segment = memory.own_segment(backend, crawl_id, row)
        for line in map(segment.line, segment.positions):
            if line.body.ok and (page := Remembered.of(line)):
                version = PageVersion(page.body, **page.baseline)
                snapshot = version.snapshot(options, by_fields=options.compares_fields)
                yield observe(page.body.url, page.body.title, snapshot, options)

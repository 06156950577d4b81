"""The figures that Redis keeps, in Prometheus's text format."""

from collections.abc import Iterator
from itertools import accumulate

from flask import Response
from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from api.services import services
from worker import metrics
from worker.metrics import Samples
from worker.presence import live_workers

_COUNTERS = {
    "requests": ("Requests answered.", ["route", "status"]),
    "pages": ("Pages delivered.", ["source", "strategy"]),
    "errors": ("Failed requests, slots, result lines and checks.", ["source", "code"]),
}
_RENDERED = ("dynamic", "union")
_BROWSER_GAUGES = {
    "processes": "Chromiums that are running.",
    "open_pages": "Pages in a browser now.",
    "waiting_pages": "Pages that wait for room in a browser.",
}


def exposition() -> Response:
    return Response(generate_latest(_Collector()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Collector:
    """Reads the figures from Redis, for prometheus-client to write."""

    def collect(self) -> Iterator[Metric]:
        client = services().backend.redis
        counts = metrics.counted(client)
        for name, (meaning, label_names) in _COUNTERS.items():
            counter = CounterMetricFamily(f"lacewing_{name}", meaning, labels=label_names)
            for values, count in counts[name].items():
                counter.add_metric(values, count)
            yield counter
        yield _latency(counts["bucket"], counts["seconds"])
        rendered = sum(count for (_, how), count in counts["pages"].items() if how in _RENDERED)
        yield CounterMetricFamily("lacewing_browser_pages", "Pages that were rendered.", rendered)

        backlog = metrics.backlog(client)
        depth = GaugeMetricFamily("lacewing_queue_depth", "Work that waits.", labels=["queue"])
        depth.add_metric(["requests"], backlog["requests"])
        depth.add_metric(["job_pages"], backlog["pages"])
        yield depth
        yield GaugeMetricFamily("lacewing_open_jobs", "Unfinished jobs.", backlog["jobs"])
        workers = live_workers(client)
        yield GaugeMetricFamily("lacewing_workers", "Live worker processes.", len(workers))
        browsers = metrics.browsers(client, workers)
        for name, meaning in _BROWSER_GAUGES.items():
            yield GaugeMetricFamily(f"lacewing_browser_{name}", meaning, browsers[name])


def _latency(buckets: Samples, sums: Samples) -> Metric:
    meaning = "From a request's arrival to its answer's end."
    histogram = HistogramMetricFamily("lacewing_request_seconds", meaning, labels=["route"])
    bounds = [*map(str, metrics.BUCKETS[:-1]), "+Inf"]
    for (route,), seconds in sums.items():
        within = accumulate(buckets.get((route, str(place)), 0) for place in range(len(bounds)))
        histogram.add_metric([route], list(zip(bounds, within, strict=True)), seconds)
    return histogram

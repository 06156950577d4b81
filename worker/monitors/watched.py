"""What a monitor watches on a page and what it ignores there, as its user is shown them."""

import re

from crawler.crawling.earlier import Remembered
from crawler.policy.keys import url_key
from lacewing.changes.comparing import asked_for
from lacewing.changes.lines import mask_values
from lacewing.changes.noise import Noise
from lacewing.changes.versions import PageVersion
from lacewing.monitor import Baseline, IgnoredLine
from lacewing.problems import Code, Problem, invalid
from worker.backend import Backend
from worker.jobs import memory
from worker.monitors import baselines
from worker.monitors.records import Monitor

_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")
_PATTERN_CHARACTERS = 120


def baseline_of(backend: Backend, monitor: Monitor, url: str | None) -> Baseline:
    options = monitor.options
    if url and options.scope != "site":
        raise invalid("`url` applies only to a monitor with scope=site.", "Drop it.")
    if not monitor.hash:
        hint = "Wait for its first good check."
        raise Problem(Code.NOT_FOUND, "The monitor has no baseline yet.", hint=hint)
    if options.scope == "site":
        version = _page_of_site(backend, monitor, url or monitor.url)
    else:
        version = baselines.read(backend.store, monitor.baseline["snapshot"])
    snapshot = version.snapshot(options, by_fields=options.compares_fields)
    return Baseline(
        url=version.page.get("url") or monitor.url,
        fetched_at=version.page.get("extracted_at"),
        text="\n".join([snapshot.text, *asked_for(snapshot, options)]),
        fields=snapshot.product if snapshot.fields is None else snapshot.fields,
        ignored=[
            IgnoredLine(text=noise.text, reason=noise.reason, pattern=_pattern(noise))
            for noise in version.known_noise
            if options.learn_noise and not options.always_watches(noise.text)
        ],
    )


def _page_of_site(backend: Backend, monitor: Monitor, url: str) -> PageVersion:
    assert monitor.baseline_crawl
    key = url_key(url, ignore_query=monitor.options.ignore_query, plain_routes=True)
    segment, line = memory.segment_with(backend, monitor.baseline_crawl, key), None
    if segment:
        line = next((segment.line(at) for at in segment.positions if key in segment.keys(at)), None)
    if not (page := Remembered.of(line)):
        detail = "The monitor's last good check did not read that page."
        raise Problem(Code.NOT_FOUND, detail, hint="Give the `url` of a page that it watches.")
    return PageVersion(page.body, **page.baseline)


def _pattern(noise: Noise) -> str:
    """It matches the line, whatever its numbers."""
    shape = mask_values(noise.text)[:_PATTERN_CHARACTERS]
    return "^" + _SPECIAL.sub(r"\\\g<0>", shape).replace("\0", r"\S*\d.*?")

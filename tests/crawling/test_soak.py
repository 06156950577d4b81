"""The short form of `python -m benchmarks.soak`: each kind of process is killed once."""

import pytest

from benchmarks.soak.running import VICTIMS, soak
from crawler.browser.executable import find_chromium
from lacewing.settings import FetchSettings


@pytest.mark.timeout(360)
@pytest.mark.skipif(not find_chromium(FetchSettings()), reason="needs Chromium")
def test_nothing_is_lost_doubled_or_leaked_under_kills():
    report = soak(kills=len(VICTIMS), seed=1, gap=1.5)
    print(report.log)
    assert report.faults == [], "\n".join(report.faults)
    assert all(report.figures[name] for name in ("Result lines", "Checks", "Credits charged"))
    assert any(name.startswith("Outages") for name in report.figures)

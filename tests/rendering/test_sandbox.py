import os
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest

from crawler.browser.executable import find_chromium
from lacewing.settings import FetchSettings


@pytest.mark.skipif(not find_library("seccomp"), reason="needs Linux and libseccomp")
def test_it_renders_where_new_namespaces_are_forbidden(
    make_browser, site, tmp_path, monkeypatch, caplog
):
    confined, chromium = Path(__file__).with_name("confined.py"), find_chromium(FetchSettings())
    wrapper = tmp_path / "chromium"
    wrapper.write_text(f'#!/bin/sh\nexec {sys.executable} -I {confined} {chromium} "$@"\n')
    wrapper.chmod(0o755)
    # Root would not try the sandbox. The wrapper gives up root.
    monkeypatch.setattr(os, "geteuid", lambda: 10001)
    site["/"] = "<body><script>document.write('<p>A script wrote ' + 'this sentence.')</script>"
    page = make_browser(chromium=str(wrapper)).scrape(site.url(), mode="dynamic")
    assert "A script wrote this sentence." in page.markdown
    assert "cannot run Chromium's sandbox" in caplog.text

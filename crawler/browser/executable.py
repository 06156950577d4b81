"""Finding a Chromium to run."""

import os
import shutil
from pathlib import Path

from lacewing.problems import Code, Problem
from lacewing.settings import FetchSettings

# The headless shell comes first: with no window to build, a page costs it half as much.
_NAMES = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
# On macOS a browser is an application, and on no PATH.
_APPLICATION_FOLDERS = ("/Applications", "~/Applications")
_APPLICATIONS = ("Chromium", "Google Chrome")
_PLAYWRIGHT_FOLDERS = ("~/.cache/ms-playwright", "~/Library/Caches/ms-playwright")
_PLAYWRIGHT_BUILDS = (
    "chromium_headless_shell-*/*/*headless?shell",
    "chromium-*/*/chrome",
    "chromium-*/*/*.app/Contents/MacOS/*",
)


def find_chromium(settings: FetchSettings) -> str | None:
    if settings.chromium:
        return shutil.which(Path(settings.chromium).expanduser())
    candidates = [*_NAMES, *_playwright_builds(), *_applications()]
    return next(filter(None, map(shutil.which, candidates)), None)


def require_chromium(settings: FetchSettings) -> str:
    if found := find_chromium(settings):
        return found
    cause = "LACEWING_CHROMIUM names no program" if settings.chromium else "none is installed"
    raise Problem(Code.BROWSER_UNAVAILABLE, f"The page needs a browser, and {cause}.")


def _applications() -> list[str]:
    return [
        str(Path(folder, f"{name}.app/Contents/MacOS/{name}").expanduser())
        for name in _APPLICATIONS
        for folder in _APPLICATION_FOLDERS
    ]


def _playwright_builds() -> list[str]:
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    return [
        str(path)
        for folder in ([chosen] if chosen else _PLAYWRIGHT_FOLDERS)
        for build in _PLAYWRIGHT_BUILDS
        for path in sorted(Path(folder).expanduser().glob(build), reverse=True)
    ]

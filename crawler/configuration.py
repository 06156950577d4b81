"""Which Scrapy settings apply: ours, under the operator's module, under those that are fixed."""

import logging
import os
import sys
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from scrapy.settings import BaseSettings, Settings
from scrapy.utils.conf import closest_scrapy_cfg

from lacewing.problems import Code, Problem

VARIABLE = "SCRAPY_SETTINGS_MODULE"
FEED_EXPORTER = "scrapy.extensions.feedexport.FeedExporter"
_OURS = "crawler.settings"
# Above the command line's, which is Scrapy's highest.
FIXED_PRIORITY = 100
_FIXED = "DOWNLOADER SCHEDULER REMOTE_CONTROL_ENABLED TELNETCONSOLE_ENABLED TWISTED_REACTOR"
# The settings that have no effect, as patterns, after the reason.
_IGNORED = {
    "Lacewing fixes it, to keep its guarantees": _FIXED,
    "robots.txt is always obeyed, as Lacewing": "ROBOTSTXT_*",
    "set LACEWING_USER_AGENT": "USER_AGENT",
    "Lacewing throttles hosts itself, within LACEWING_HOST_RPS and DOWNLOAD_DELAY": (
        "AUTOTHROTTLE_* DOWNLOAD_SLOTS *_PER_IP RANDOMIZE_DOWNLOAD_DELAY DOWNLOAD_DELAY_JITTER"
    ),
    "Lacewing's own component replaces the one that reads it": (
        "RETRY_* REDIRECT_* METAREFRESH_* COOKIES_DEBUG COMPRESSION_* DOWNLOADER_STATS"
    ),
    "Lacewing has its own HTTP client": (
        "*DNS* HTTPPROXY_* DOWNLOAD_HANDLERS DOWNLOAD_HANDLERS_BY_NAME DOWNLOADER_CLIENT*"
        " DOWNLOAD_TLS_* DOWNLOAD_BIND_ADDRESS DOWNLOAD_VERIFY_CERTIFICATES DOWNLOAD_*SIZE"
        " DOWNLOAD_FAIL_ON_DATALOSS *CONNECTION* UPLOAD_TIMEOUT"
    ),
}
_IGNORED_BY_BUILT_IN_SPIDERS = {
    "the built-in spiders have their own frontier": "JOBDIR* DUPEFILTER_* SCHEDULER_* DEPTH_PRIO*",
    "the built-in spiders take the option `timeout`": "DOWNLOAD_TIMEOUT",
    "it applies only to spiders of your own": (
        "COOKIES_ENABLED HTTPAUTH_* HTTPERROR_* REFER* URLLENGTH_LIMIT"
    ),
}
_IGNORED_OUTSIDE_SCRAPY = {
    "it applies only under `scrapy crawl` and scrapyd": (
        "LOG_FILE* LOG_LEVEL* LOG_ENABLED LOG_*FORMAT LOG_STDOUT ASYNCIO_EVENT_LOOP"
    )
}

logger = logging.getLogger(__name__)


def project_settings() -> Settings:
    """For a program of our own. The `scrapy` command loads the module by itself."""
    settings = _defaults().copy()
    if (name := os.environ.get(VARIABLE) or _OURS) != _OURS:
        # As Scrapy does with the folder of its project.
        if (folder := str(Path.cwd())) not in sys.path:
            sys.path.append(folder)
        try:
            settings.setmodule(name, priority="project")
        except Exception as error:
            raise Problem(
                Code.NOT_CONFIGURED,
                f"{VARIABLE} names {name!r}, which failed to load: {error!r}.",
                hint="Correct the module, or put its folder in PYTHONPATH.",
            ) from error
    # With a settings module but no scrapy.cfg, Scrapy would turn its cache off.
    if not closest_scrapy_cfg():
        settings["HTTPCACHE_DIR"] = str(Path(".scrapy", settings["HTTPCACHE_DIR"]).resolve())
    # It takes long to import, only to turn itself off.
    if not any(map(settings.get, ("FEEDS", "FEED_URI", "ADDONS"))):
        settings["EXTENSIONS_BASE"][FEED_EXPORTER] = None
    _report(_ignored(settings, _IGNORED_OUTSIDE_SCRAPY))
    return settings


def enforce(settings: BaseSettings, *, is_built_in: bool) -> list[str]:
    """Undo changes to the fixed settings. Logs, and returns, what is set but has no effect."""
    warnings = _ignored(settings, _IGNORED | (_IGNORED_BY_BUILT_IN_SPIDERS if is_built_in else {}))
    _report(warnings)
    for name in _FIXED.split():
        settings.set(name, _defaults()[name], FIXED_PRIORITY)
    return warnings


def report_ignored(settings: BaseSettings) -> None:
    _report(_ignored(settings, _IGNORED))


def _ignored(settings: BaseSettings, reasons: dict[str, str]) -> list[str]:
    return [
        f"The Scrapy setting {name} has no effect: {reason}."
        for name in _changed(settings)
        for reason, patterns in reasons.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns.split())
    ]


def _changed(settings: BaseSettings) -> list[str]:
    defaults = _defaults()
    given = (name for name in map(str, settings) if settings.getpriority(name) and name in defaults)
    # A value from the command line is text.
    return [
        name
        for name in given
        if settings[name] != defaults[name] and str(settings[name]) != str(defaults[name])
    ]


@cache
def _defaults() -> Settings:
    settings = Settings()
    settings.setmodule(_OURS, priority="project")
    return settings


def _report(warnings: list[str]) -> None:
    for warning in warnings:
        _warn_once(warning)


@cache
def _warn_once(warning: str) -> None:
    logger.warning("%s", warning)

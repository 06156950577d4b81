"""What the routes of one API process share."""

from dataclasses import dataclass, field
from typing import Self

from flask import current_app

from api.authenticator import Authenticator
from api.calls.client import Calls
from api.calls.extractions import Extractions
from api.calls.scrapes import Scrapes
from api.calls.searches import Searches
from api.calls.slots import Slots, stream_slots
from api.request_log.recorder import Recorder
from api.request_log.storage import RequestLog, RequestLogSettings
from api.settings import ApiSettings
from worker.accounts.settings import AccountSettings
from worker.backend import Backend
from worker.monitors.settings import MonitorSettings
from worker.scrapes.cache import CacheSettings, PageCache

EXTENSION = "lacewing"


@dataclass(frozen=True)
class Services:
    settings: ApiSettings
    backend: Backend
    authenticator: Authenticator
    request_log: RequestLog
    recorder: Recorder
    calls: Calls
    scrapes: Scrapes
    searches: Searches
    extractions: Extractions
    stream_slots: Slots
    monitor_settings: MonitorSettings = field(
        default_factory=MonitorSettings.from_environment, kw_only=True
    )

    @classmethod
    def from_environment(cls) -> Self:
        settings, backend = ApiSettings.from_environment(), Backend.from_environment()
        calls = Calls(backend.redis, settings.api_threads)
        cache_settings = CacheSettings.from_environment()
        scrapes = Scrapes(calls, PageCache(backend.redis, cache_settings))
        authenticator = Authenticator(backend.redis, AccountSettings.from_environment())
        retention = backend.settings.retention
        log = RequestLog(backend.redis, retention, RequestLogSettings.from_environment())
        recorder = Recorder(backend.redis, log, authenticator.settings.secrets)
        return cls(
            settings,
            backend,
            authenticator,
            log,
            recorder,
            calls,
            scrapes,
            Searches(calls, scrapes),
            Extractions(backend.redis, calls, cache_settings),
            stream_slots(settings.api_threads),
        )


def services() -> Services:
    found: Services = current_app.extensions[EXTENSION]
    return found

"""What the routes of one API process share."""

from flask import current_app

from api.authenticator import Authenticator
from api.calls.client import Calls
from api.calls.extractions import Extractions
from api.calls.scrapes import Scrapes
from api.calls.searches import Searches
from api.calls.slots import stream_slots
from api.job_search import JobSearch
from api.request_log.recorder import Recorder
from api.request_log.storage import RequestLog
from api.settings import AccountSettings, ApiSettings
from worker.backend import Backend
from worker.scrapes.cache import CacheSettings, PageCache
from worker.settings import EmailSettings

EXTENSION = "lacewing"


class Services:
    """Configured by the environment."""

    def __init__(self) -> None:
        self.settings = settings = ApiSettings.from_environment()
        self.email_settings = EmailSettings.from_environment()
        self.backend = Backend.from_environment()
        client = self.backend.redis
        self.calls = Calls(client, settings.api_threads, settings.api_slow_after)
        self.scrapes = Scrapes(self.calls, PageCache(client, CacheSettings.from_environment()))
        self.searches = Searches(self.calls, self.scrapes)
        self.extractions = Extractions(client, self.calls, self.scrapes)
        self.job_search = JobSearch(self.backend)
        self.stream_slots = stream_slots(settings.api_threads)
        self.authenticator = Authenticator(client, AccountSettings.from_environment())
        retention = self.backend.settings.retention
        self.request_log = RequestLog(client, retention, settings.request_log_entries)
        self.recorder = Recorder(client, self.request_log, self.authenticator.settings.secrets)


def services() -> Services:
    found: Services = current_app.extensions[EXTENSION]
    return found

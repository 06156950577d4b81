"""What Scrapy logs of requests and items."""

import logging
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.python.failure import Failure

from lacewing.problems import Problem
from lacewing.urls import without_credentials


class ProblemLogFormatter(LogFormatter):
    """It makes no debug line that the log would drop, since there is one for every item."""

    _debugs: bool | None = None

    def crawled(self, request: Request, response: Response, spider: Spider) -> Any:
        return super().crawled(request, response, spider) if self._is_debugging(spider) else None

    def scraped(self, item: Any, response: Response | Failure | None, spider: Spider) -> Any:
        return super().scraped(item, response, spider) if self._is_debugging(spider) else None

    def _is_debugging(self, spider: Spider) -> bool:
        if self._debugs is None:
            level = str(spider.settings["LOG_LEVEL"]).upper()
            is_quiet = level in ("INFO", "WARNING", "ERROR", "CRITICAL")
            self._debugs = not is_quiet or bool(spider.settings["LOG_LEVELS"])
        return self._debugs

    def download_error(
        self, failure: Failure, request: Request, spider: Spider, errmsg: str | None = None
    ) -> LogFormatterResult:
        """The URL without its credentials, and a problem's cause and cure."""
        hint = ""
        if isinstance(problem := failure.value, Problem):
            hint = f" {problem.hint}"
        arguments = (without_credentials(request.url), failure.value, hint)
        return {"level": logging.ERROR, "msg": "Could not fetch %s: %s%s", "args": arguments}

"""How a plain Request's failure reads in Scrapy's log."""

import logging

from scrapy import Request, Spider
from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.python.failure import Failure

from lacewing.problems import Problem
from lacewing.urls import without_credentials


class ProblemLogFormatter(LogFormatter):
    def download_error(
        self, failure: Failure, request: Request, spider: Spider, errmsg: str | None = None
    ) -> LogFormatterResult:
        """The URL without its credentials, and a problem's cause and cure."""
        hint = ""
        if isinstance(problem := failure.value, Problem):
            hint = f" {problem.hint}"
        arguments = (without_credentials(request.url), failure.value, hint)
        return {"level": logging.ERROR, "msg": "Could not fetch %s: %s%s", "args": arguments}

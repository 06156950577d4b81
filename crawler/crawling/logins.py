"""Crawling as a user who is logged in: never logging out, and noticing when that has happened."""

import re
from urllib.parse import unquote

from crawler.crawling.context import JobContext, Result, as_page_failure
from crawler.crawling.frontier import Claim, Entry
from crawler.policy.refusal import Refusal
from crawler.scraping import Scraped
from lacewing.problems import Code, Problem
from lacewing.urls import host_of

# Where the seed needs no login, this many login pages in a row stand in for its word.
MAX_REFUSALS_IN_A_ROW = 5

_LOG_OUT = (
    r"(?:log|sign)[-_ ]?(?:out|off)|abmelden|ausloggen|(?:se[-_ ])?d[ée]connect?(?:er|ion)"
    r"|d[ée]connexion|cerrar[-_ ]sesi[óo]n|uitloggen|wyloguj|выйти|ログアウト|退出登录|로그아웃"
)
# A whole path segment or query word, so that /docs/how-to-log-out is still a page to read.
_LOG_OUT_URL = re.compile(
    rf"[/?&=:#](?:[a-z]+[-_]|user|do)?(?:{_LOG_OUT})(?:[-_][a-z]+)?(?:\.\w+)?(?:[/?&=;#]|$)"
    r"|/sessions?/(?:destroy|delete|end)\b|end_?session",
    re.IGNORECASE,
)
_LOG_OUT_TEXT = re.compile(rf"\W*(?:{_LOG_OUT})(?: of .{{1,30}}| ?[(\[].{{1,60}})?\W*", re.I)


class LoggedOut(Problem):
    """Ends the crawl, whose every further page would be a login form."""


def log_out_refusal(url: str, text: str = "") -> Refusal | None:
    path = unquote("/" + url.split("/", 3)[-1])
    if _LOG_OUT_URL.search(path) or _LOG_OUT_TEXT.fullmatch(text):
        return Refusal("logout", "It looks like a link that would log the session out.")
    return None


class LoginWatch:
    def __init__(self, job: JobContext, seed_url: str) -> None:
        self._job = job
        self._seed = Entry(key="", url=seed_url, host=host_of(seed_url))
        self._refusals = 0

    async def check(self, result: Result) -> None:
        """A login page may only mean that this user lacks a right, so the seed is asked too."""
        if isinstance(result, Scraped):
            self._refusals = 0
        if not (isinstance(result, Problem) and _asks_for_login(result)):
            return
        self._refusals += 1
        if self._refusals >= MAX_REFUSALS_IN_A_ROW or await self._is_seed_refused():
            raise LoggedOut(
                Code.LOGIN_REQUIRED,
                f"The session was logged out during the crawl. {result.detail}",
                hint="Log in again, then start the crawl again. Its results so far are kept.",
            )

    async def _is_seed_refused(self) -> bool:
        job = self._job
        fetch = job.fetch_for(Claim(self._seed, await job.wait_for_permit(self._seed.host)))
        try:
            await job.scraper.scrape(self._seed.url, job.options, fetch, yields_item=False)
        except Exception as error:
            return _asks_for_login(as_page_failure(self._seed, error))
        return False


def _asks_for_login(result: Result) -> bool:
    return isinstance(result, Problem) and result.code is Code.LOGIN_REQUIRED

"""Keeping logins apart in a list of URLs, which may name many sites and many users."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from http.cookiejar import CookieJar

from crawler.fetching.origins import split_credentials, stays_on
from crawler.sessions import Session
from lacewing.problems import Problem
from lacewing.urls import clean_url, origin_of

# Any other header may be a credential, whatever its name.
_HARMLESS_HEADER = re.compile(
    r"accept(?:-\w+)?|user-agent|from|referer|cache-control|pragma|dnt|sec-[\w-]+"
    r"|upgrade-insecure-requests|x-requested-with",
    re.IGNORECASE,
)


def first_origin(urls: Iterable[str]) -> str | None:
    """The origin that a list's `custom_headers` are taken to be for."""
    for typed in urls:
        with suppress(Problem):
            return origin_of(clean_url(typed))
    return None


def scoped_headers(
    headers: Mapping[str, str], origin: str | None, url: str
) -> tuple[dict[str, str], str | None]:
    """Those of the headers for `origin` that may go to `url`, and a warning if that is not all."""
    if not (headers and origin) or stays_on(origin, url):
        return dict(headers), None
    sent = {name: value for name, value in headers.items() if _HARMLESS_HEADER.fullmatch(name)}
    if len(sent) == len(headers):
        return sent, None
    return sent, (
        f"It was fetched without {', '.join(name for name in headers if name not in sent)}:"
        f" in a list, such headers go only to the first URL's origin, {origin}."
        " Make a list for each site that needs them."
    )


class CookieJars:
    """A jar for each login, since a site may answer one with a cookie that stands in for it."""

    def __init__(self, main: CookieJar, seed_url: str | None = None) -> None:
        """`main` is the jar of the seed's login, or of URLs with none."""
        self._main = main
        self._session = main.state() if isinstance(main, Session) else {}
        self._main_login = _login_of(seed_url) if seed_url else None
        self._others: dict[tuple[str, str] | None, CookieJar] = {}

    def for_url(self, url: str, *, lacks_headers: bool = False) -> CookieJar:
        """A URL that `lacks_headers` gets no cookie that they earned: cookies ignore ports."""
        login = _login_of(url)
        if login in (None, self._main_login) and not lacks_headers:
            return self._main
        if login not in self._others:
            self._others[login] = self._new_jar()
        return self._others[login]

    def _new_jar(self) -> CookieJar:
        if isinstance(self._main, Session):
            return Session.from_state(self._session, self._main.logged_in_selector, is_saved=False)
        return CookieJar()


def _login_of(url: str) -> tuple[str, str] | None:
    credentials = split_credentials(url)[1] if "@" in url else None
    return (origin_of(url), credentials["Authorization"]) if credentials else None

"""What a session starts with: cookies and storage, as Playwright or an extension saves them."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import orjson

from lacewing.options.browser import Action
from lacewing.options.declare import Options, option, required
from lacewing.options.selectors import check_selector
from lacewing.problems import invalid
from lacewing.urls import clean_url, origin_of

MAX_STATE_BYTES = 5 * 1024 * 1024
MAX_COOKIES = 3000

_NAME = re.compile(r"[^\x00-\x20\x7f;=]+")
_VALUE = re.compile(r"[^\x00-\x1f\x7f;]*")
_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}
# Playwright's name for it, then those of extensions and of Selenium.
_EXPIRY_NAMES = ("expires", "expirationDate", "expiry")
_LAST_EXPIRY = 253_402_300_799


def check_cookies(cookies: Any) -> list[dict[str, Any]]:
    if not isinstance(cookies, list) or len(cookies) > MAX_COOKIES:
        raise ValueError(f"cookies must be a list of at most {MAX_COOKIES:,}")
    return [_cookie(number, cookie) for number, cookie in enumerate(cookies, 1)]


def check_state(state: dict[str, Any]) -> dict[str, Any]:
    if not state.keys() & {"cookies", "origins"}:
        raise ValueError("must have `cookies` or `origins`, as Playwright's storage_state has")
    if len(orjson.dumps(state)) > MAX_STATE_BYTES:
        raise ValueError(f"is larger than {MAX_STATE_BYTES >> 20} MB")
    try:
        origins = [_origin(origin) for origin in state.get("origins") or []]
    except (KeyError, TypeError, AttributeError):
        raise ValueError(
            "each of `origins` needs an `origin`, and `localStorage` as a list of names and values"
        ) from None
    return {"cookies": check_cookies(state.get("cookies") or []), "origins": origins}


def _cookie(number: int, given: Any) -> dict[str, Any]:
    """No message quotes a value, which is a secret."""
    if not isinstance(given, dict) or not _fits(_NAME, given.get("name")):
        raise ValueError(f"cookie {number} needs a `name`, with no space, `;` or `=` in it")
    if not _fits(_VALUE, given.get("value")):
        raise ValueError(f"cookie {number} needs a `value`, with no `;` or line break in it")
    place, path = given.get("domain") or given.get("url"), given.get("path") or "/"
    if not (isinstance(place, str) and isinstance(path, str)):
        raise ValueError(f"cookie {number} needs a `domain` or a `url`, to say where it may go")
    expires = next((given[name] for name in _EXPIRY_NAMES if given.get(name) is not None), -1)
    if not isinstance(expires, int | float):
        raise ValueError(f"the `expires` of cookie {number} must be a number of seconds since 1970")
    place = place.strip()
    covers_subdomains = place.startswith(".") or given.get("hostOnly") is False
    cookie = {
        "name": given["name"],
        "value": given["value"],
        "domain": "." * covers_subdomains + (urlsplit(clean_url(place.lstrip("."))).hostname or ""),
        "path": path,
        "expires": min(expires, _LAST_EXPIRY) if expires > 0 else -1,
        "httpOnly": bool(given.get("httpOnly") or given.get("http_only")),
        "secure": bool(given.get("secure")),
    }
    same_site = _SAME_SITE.get(str(given.get("sameSite") or given.get("same_site") or "").lower())
    return cookie | {"sameSite": same_site} if same_site else cookie


def _origin(given: dict[str, Any]) -> dict[str, Any]:
    stored = [
        {"name": str(item["name"]), "value": str(item["value"])}
        for item in given.get("localStorage", [])
    ]
    return given | {"origin": origin_of(clean_url(given["origin"])), "localStorage": stored}


def _fits(pattern: re.Pattern[str], text: Any) -> bool:
    return isinstance(text, str) and bool(pattern.fullmatch(text))


@dataclass(frozen=True, kw_only=True)
class Login(Options):
    url: str = required("The page with the login form.", clean=clean_url)
    actions: list[Action] = required("The steps that log in.", least=1, most=50)


@dataclass(frozen=True, kw_only=True)
class SessionRequest(Options):
    cookies: list[dict[str, Any]] = option(
        [], "Each with `name`, `value`, and `domain` or `url`.", secret=True, clean=check_cookies
    )
    storage_state: dict[str, Any] | None = option(
        None, "What Playwright saved of a login done by hand.", secret=True, clean=check_state
    )
    ttl: float = option(
        86_400.0,
        "It is deleted when unused for this long, unless a monitor has it.",
        duration=True,
        least=1,
        most=31_536_000,
    )
    logged_in_selector: str | None = option(
        None, "What every page has while the session is logged in.", clean=check_selector
    )
    login: Login | None = option(
        None, "Replayed when a scrape or a monitor finds the session logged out."
    )

    def __post_init__(self) -> None:
        if self.cookies and self.storage_state:
            raise invalid("`cookies` cannot be used with `storage_state`.", "Drop one of the two.")

    @property
    def state(self) -> dict[str, Any]:
        return self.storage_state or {"cookies": self.cookies, "origins": []}

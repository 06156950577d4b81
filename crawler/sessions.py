"""A session: the cookies and browser storage of one login, in the form that Playwright saves."""

import time
from collections.abc import Mapping
from http.cookiejar import Cookie, CookieJar
from typing import Any, Self

CookieRecord = dict[str, Any]

_SAME_SITE = ("Strict", "Lax", "None")
# A jar files a host that has no dot, such as localhost, under this suffix.
_LOCAL = ".local"


class Session(CookieJar):
    """A cookie jar that carries the rest of a login with it, wherever a fetch takes a jar."""

    def __init__(self) -> None:
        super().__init__()
        # Each origin's localStorage and IndexedDB.
        self.origins: list[dict[str, Any]] = []
        self.logged_in_selector: str | None = None
        # A job's copy is never saved, so its pages need not collect their storage.
        self.is_saved = True

    @classmethod
    def from_state(
        cls,
        state: Mapping[str, Any],
        logged_in_selector: str | None = None,
        *,
        is_saved: bool = True,
    ) -> Self:
        session = cls()
        for record in state.get("cookies", ()):
            session.set_cookie(jar_cookie(record))
        session.origins = list(state.get("origins", ()))
        session.logged_in_selector = logged_in_selector
        session.is_saved = is_saved
        return session

    def state(self) -> dict[str, Any]:
        now = time.time()
        cookies = [record_of(cookie) for cookie in self if not cookie.is_expired(int(now))]
        return {"cookies": cookies, "origins": self.origins}


def record_of(cookie: Cookie, host: str = "") -> CookieRecord:
    """`host` is the one being visited, which tells a real printer.local from a filed printer."""
    bare = cookie.domain.removesuffix(_LOCAL)
    is_filed = "." not in bare.lstrip(".") and not host.endswith(_LOCAL)
    attributes = {name.lower(): value for name, value in vars(cookie)["_rest"].items()}
    record = {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": bare if is_filed else cookie.domain,
        "path": cookie.path,
        "expires": cookie.expires or -1,
        "httpOnly": "httponly" in attributes,
        "secure": cookie.secure,
    }
    same_site = (attributes.get("samesite") or "").capitalize()
    return record | {"sameSite": same_site} if same_site in _SAME_SITE else record


def filed_domain(domain: str) -> str:
    return domain if "." in domain.lstrip(".") else domain + _LOCAL


def jar_cookie(record: CookieRecord) -> Cookie:
    domain = record["domain"]
    attributes = {"SameSite": record.get("sameSite") or ""}
    if record.get("httpOnly"):
        attributes["HttpOnly"] = ""
    expires = record.get("expires", -1)
    return Cookie(
        version=0,
        name=record["name"],
        value=record["value"],
        port=None,
        port_specified=False,
        domain=filed_domain(domain),
        domain_specified=domain.startswith("."),
        domain_initial_dot=domain.startswith("."),
        path=record.get("path", "/"),
        path_specified=True,
        secure=record.get("secure", False),
        expires=int(expires) if expires > 0 else None,
        discard=expires <= 0,
        comment=None,
        comment_url=None,
        rest=attributes,
    )

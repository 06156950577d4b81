"""Reading Set-Cookie and writing Cookie as browsers do (RFC 6265).

`http.cookiejar` follows older rules, and drops cookies that sites depend on. We only store in it.
"""

import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from http.cookiejar import Cookie, CookieJar
from typing import Any
from urllib.parse import urlsplit

from crawler.fetching.transport.names import is_address
from crawler.sessions import filed_domain, jar_cookie

MAX_COOKIE_BYTES = 4096
MAX_AGE_SECONDS = 400 * 86_400
_CONTROL = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_DATE_PARTS = re.compile(r"[0-9A-Za-z:]+")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Bytes that are no UTF-8 must go back as they came, and be saved as JSON meanwhile. They are kept
# as the private-use characters that the Encoding Standard's x-user-defined gives them.
_ESCAPED = {byte: 0xF700 + byte for byte in range(0x80, 0x100)}
_UNESCAPED = {character: 0xDC00 + byte for byte, character in _ESCAPED.items()}


def store_cookies(jar: CookieJar, url: str, lines: Iterable[bytes]) -> None:
    parts = urlsplit(url)
    for line in lines:
        if not (cookie := _parse(line, parts.hostname or "", parts.path)):
            continue
        if not cookie.is_expired():
            jar.set_cookie(cookie)
            continue
        with suppress(KeyError):
            jar.clear(cookie.domain, cookie.path, cookie.name)


def cookie_header(jar: CookieJar, url: str) -> bytes:
    # Iterating would visit the cookies of every host in a batch.
    if not (by_domain := vars(jar)["_cookies"]):
        return b""
    parts, now = urlsplit(url), int(time.time())
    found: list[Cookie] = []
    for domain in _domains_of(parts.hostname or ""):
        if by_path := by_domain.get(filed_domain(domain)):
            for path in _paths_above(parts.path):
                found += by_path.get(path, {}).values()
    for cookie in [cookie for cookie in found if cookie.is_expired(now)]:
        jar.clear(cookie.domain, cookie.path, cookie.name)
    is_secure = parts.scheme == "https"
    found = [one for one in found if not one.is_expired(now) and (is_secure or not one.secure)]
    found.sort(key=lambda cookie: -len(cookie.path))
    text = "; ".join(f"{one.name}{'=' if one.name else ''}{one.value or ''}" for one in found)
    return (text if text.isascii() else text.translate(_UNESCAPED)).encode(errors="surrogateescape")


def _parse(line: bytes, host: str, path: str) -> Cookie | None:
    pair, *rest = line.split(b";")
    name, _, value = pair.partition(b"=") if b"=" in pair else (b"", b"", pair)
    name, value = name.strip(), value.strip()
    if not 0 < len(name) + len(value) <= MAX_COOKIE_BYTES or _CONTROL.search(line):
        return None
    split = (attribute.decode("latin-1").partition("=") for attribute in rest)
    given = {key.strip().lower(): text.strip() for key, _, text in split}
    if not (domain := _domain(given.get("domain", ""), host)):
        return None
    own_path = given.get("path", "")
    record = {
        "name": _as_text(name),
        "value": _as_text(value),
        "domain": domain,
        "path": own_path if own_path.startswith("/") else path.rpartition("/")[0] or "/",
        "expires": _expiry(given),
        "secure": "secure" in given,
        "httpOnly": "httponly" in given,
        "sameSite": given.get("samesite"),
    }
    return jar_cookie(record)


def _as_text(data: bytes) -> str:
    try:
        text = data.decode()
        if text.isascii() or text == text.translate(_UNESCAPED):
            return text
    except UnicodeDecodeError:
        pass
    return data.decode("latin-1").translate(_ESCAPED)


def _domain(given: str, host: str) -> str | None:
    """With a leading dot if it covers subdomains. None if `host` may not set cookies for it."""
    domain = given.removeprefix(".").lower()
    if not domain:
        return host
    if is_address(host) or _is_public_suffix(domain, host):
        return host if domain.strip("[]") == host else None
    return f".{domain}" if f".{host}".endswith(f".{domain}") else None


def _is_public_suffix(domain: str, host: str) -> bool:
    if "." not in domain:
        return True
    # The usual case needs no list, which takes a while to load.
    return host != f"www.{domain}" and not suffix_list()(domain).domain


@cache
def suffix_list() -> Callable[[str], Any]:
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def _expiry(given: dict[str, str]) -> float:
    """A time, or -1 for a cookie that lasts as long as its jar."""
    now, age = time.time(), given.get("max-age", "")
    if re.fullmatch(r"[-+]?[0-9]+", age):
        end: float | None = now + float(age)
    else:
        end = _date(given["expires"]) if "expires" in given else None
    return -1 if end is None else max(1, min(end, now + MAX_AGE_SECONDS))


def _date(text: str) -> float | None:
    """The parts may come in any order (RFC 6265, 5.1.1)."""
    clock = day = month = year = None
    for part in _DATE_PARTS.findall(text.lower()):
        if clock is None and (found := re.match(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)", part)):
            clock = found.groups()
        elif day is None and (found := re.match(r"\d\d?(?!\d)", part)):
            day = int(found[0])
        elif month is None and part[:3] in _MONTHS:
            month = _MONTHS.index(part[:3]) + 1
        elif year is None and (found := re.match(r"\d{2,4}(?!\d)", part)):
            year = int(found[0])
    if clock is None or day is None or month is None or year is None:
        return None
    year += 2000 if year < 70 else 1900 if year < 100 else 0
    hour, minute, second = map(int, clock)
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        return None


def _domains_of(host: str) -> list[str]:
    labels = host.split(".")
    return [host, *("." + ".".join(labels[start:]) for start in range(len(labels)))]


def _paths_above(path: str) -> set[str]:
    """Every cookie path that covers this one."""
    slashes = [slash.start() for slash in re.finditer("/", path)]
    return {path, *(path[: at + more] for at in slashes for more in (0, 1))}

"""URLs as people type them, turned into URLs that can be fetched."""

import re
from functools import lru_cache

from ada_url import normalize_url

from lacewing.problems import invalid

MAX_URL_LENGTH = 8192

# "localhost:8000" and "user:secret@host" have a colon too, but no scheme.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))(?![^/@]*@)|mailto:", re.IGNORECASE)
_USERINFO = re.compile(
    r"""
    (?<=://) [^/?#\s]* @
    # As typed, a password may hold any character, though the URL is then not valid.
    | (?<=://) [^/?#\s:@\[]+ : (?!\d+\b) [^@\n]{1,256} @
    # A URL that was typed without its scheme.
    | ^ \s* (?://)? (?!mailto:) [^/?#\s:@\[]+ : (?!//) [^/?#\s]* @ (?=[\w\[])
    """,
    re.VERBOSE,
)
# A path and query that normalising leaves as they are: no dot segment, and nothing to escape.
_PLAIN_URL = re.compile(
    r"(https?://[\w.:-]{1,260}+)((?>/(?!\.|%2[eE])[\w.~%+,=@:;-]*+)++(?:\?[\w.~%+,=@:;&/-]*+)?)",
    re.ASCII,
)


def normal_url(absolute: str) -> str:
    """The form that the URL Standard gives it. Raises `ValueError` if it is no URL."""
    if plain := _PLAIN_URL.fullmatch(absolute):
        return _normal_origin(plain[1]) + plain[2]
    return normalize_url(absolute)


@lru_cache(maxsize=1024)
def _normal_origin(origin: str) -> str:
    """A call to the parser costs five times as much as the match that saves it."""
    return normalize_url(origin).removesuffix("/")


def clean_url(typed: str) -> str:
    """The absolute http(s) URL that `typed` means, or a problem saying why it is none."""
    text = typed.strip().strip("\ufeff\u200b")
    if not text:
        raise invalid("The URL is empty.", "Give a URL such as https://example.com/.")
    if len(text) > MAX_URL_LENGTH:
        raise invalid(
            f"The URL has {len(text):,} characters; the limit is {MAX_URL_LENGTH:,}.",
            "Shorten the URL.",
        )
    if not _SCHEME.match(text):
        text = ("https:" if text.startswith("//") else "https://") + text
    try:
        url = normal_url(text)
    except ValueError:
        raise invalid(
            f"{_quoted(text)} is not a valid URL.", "Give a URL such as https://example.com/."
        ) from None
    if (scheme := url.partition(":")[0]) not in ("http", "https"):
        raise invalid(
            f"{_quoted(text)} has the scheme {scheme!r}; only http and https are fetched.",
            "Give an http or https URL.",
        )
    return url


def _quoted(url: str) -> str:
    return repr(without_credentials(url)[:200])


def without_credentials(text: str) -> str:
    """`text` with the user name and password cut from each URL in it."""
    return _USERINFO.sub("", text) if "@" in text else text


def host_of(url: str) -> str:
    """The host, with its port if that is not the default, of an absolute URL in normal form."""
    return url.split("/", 3)[2].rpartition("@")[2]


def bare_host(url: str) -> str:
    return host_of(url).removeprefix("www.")


def origin_of(url: str) -> str:
    """The scheme, host and port of an absolute URL in normal form."""
    return f"{url.partition(':')[0]}://{host_of(url)}"

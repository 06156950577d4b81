"""Takes secrets out of text that is about to be logged or shown as an error."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from lacewing.options.declare import Options
from lacewing.urls import without_credentials

HIDDEN = "[hidden]"
_KEY = re.compile(r"lw_(?:live|test)_\w+")
_SECRET_IN_QUERY = re.compile(
    r"([?&#][\w.-]{0,40}(?:key|token|secret|password|passwd|signature|credential)=)[^&#\s'\"]+",
    re.IGNORECASE,
)
# The token in "Bearer TOKEN" or "name=TOKEN; ...".
_TOKEN = re.compile(r"[^\s;=]{8,}")
# Hiding each "1" or "on" that was a header's value would leave nothing to read.
_SHORTEST_SECRET = 4


def scrub(text: str, secrets: Iterable[str] = ()) -> str:
    """Without API keys, passwords in URLs, query values named as secrets, and these `secrets`."""
    text = hide(text, secrets)
    if "=" in text:
        text = _SECRET_IN_QUERY.sub(rf"\1{HIDDEN}", text)
    return _KEY.sub(HIDDEN, without_credentials(text))


def hide(text: str, secrets: Iterable[str]) -> str:
    """Without these secrets, as they are or as a URL has them."""
    # A password may begin with the user's name, and would then be hidden only in part.
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, HIDDEN)
            if secret.replace("+", " ") in unquote(text).replace("+", " "):
                text = re.sub("".join(map(_spellings, secret)), HIDDEN, text)
    return text


def quotable_secrets(options: Options, url: str, more: Iterable[str] = ()) -> list[str]:
    """How the options' secrets could come back: quoted in a refusal, or in a form's URL.

    What the `url` that was asked for shows anyway, as a Referer's origin may, is not among them.
    """
    shown = without_credentials(url)
    return [
        form
        for secret in (*_secrets_in(options), *more)
        for form in (secret, *_TOKEN.findall(secret))
        if form not in shown
    ]


def _spellings(character: str) -> str:
    """Forms, scripts and servers each have their own idea of which characters to escape."""
    escaped = "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))
    plain = "[ +]" if character == " " else re.escape(character)
    return f"(?:(?i:{escaped})|{plain})"


def _secrets_in(value: Any, is_secret: bool = False) -> Iterator[str]:
    match value:
        case str() if is_secret:
            yield value
        case list() | dict():
            for item in value.values() if isinstance(value, dict) else value:
                yield from _secrets_in(item, is_secret)
        case Options():
            for name, declared in value.declarations().items():
                if inner := getattr(value, name):
                    yield from _secrets_in(inner, is_secret or declared.rules.secret)

"""Takes secrets out of text that is about to be logged or shown as an error."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from lacewing.options.declare import Options
from lacewing.tracking import SESSION_NAME
from lacewing.urls import origin_of, without_credentials

HIDDEN = "[hidden]"
# One of our API keys, or a JSON Web Token.
_KEY = re.compile(r"lw_(?:live|test)_\w+|(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+")
# A parameter's name: in a query, fragment or path, or escaped in a URL that is inside another.
_PARAMETER = re.compile(
    r"(?:[?&#;]|%3F|%26)((?>[\w.\[\]-]|%5[BD]){1,80}+)(?:=|(?P<escaped>%3D))", re.IGNORECASE
)
_VALUE = re.compile(r"""[^&#\s'"]*""")
_ESCAPED_VALUE = re.compile(r"""(?:(?!%26)[^&#\s'"])*""")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Matches a name as its words, in lower case. Short ones must stand alone, as not in "author".
_SECRET_NAME = re.compile(
    r"token|secret|passw(?:or)?d|passphrase|passcode|signature|credential|authori[sz]ation"
    r"|sess(?:ion)? ?id|saml|assertion|(?:keys?|session|pwd|jwt)$"
    r"|\b(?:sig|o?auth|jwt|pwd?|pass|sess|sid|otp|pin|hmac|bearer|ticket|nonce|[cx]srf|cookie)\b"
    r"|^(?:(?:access|auth|oob|reset|login|invite|verification|confirmation) ?)?code$|verifier"
)
# The token in "Bearer TOKEN" or "name=TOKEN; ...".
_TOKEN = re.compile(r"[^\s;=]{8,}")
# Hiding each "1" or "on" that was a header's value would leave nothing to read.
_SHORTEST_SECRET = 4


def scrub(text: str, secrets: Iterable[str] = ()) -> str:
    """Without API keys, passwords in URLs, query values named as secrets, and these `secrets`."""
    text = hide(text, secrets)
    if "=" in text:
        text = _without_secret_parameters(text)
    return _KEY.sub(HIDDEN, without_credentials(text))


def origin_only(url: str) -> str:
    """For a webhook's URL, whose path is often all that it takes to post there."""
    return f"{origin_of(url)}/{HIDDEN}"


def _without_secret_parameters(text: str) -> str:
    parts, done = [], 0
    for found in _PARAMETER.finditer(text):
        if found.start() >= done and _is_secret(found[1]):
            value = (_ESCAPED_VALUE if found["escaped"] else _VALUE).match(text, found.end())
            if value and value[0]:
                parts += [text[done : value.start()], HIDDEN]
                done = value.end()
    return "".join([*parts, text[done:]])


def _is_secret(name: str) -> bool:
    words = " ".join(_WORD.findall(unquote(name))).lower()
    return bool(_SECRET_NAME.search(words) or SESSION_NAME.fullmatch(name))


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

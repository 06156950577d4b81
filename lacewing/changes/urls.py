"""URLs without the parts that say nothing of what they lead to."""

import re

from lacewing.tracking import PATH_SESSION, TRACKING_PAIR

_URL = re.compile(
    r"(?P<image>!\[[^\]\n]{0,500}\]\()?"
    r"(?P<url>https?://[^\s<>()\]\"]+(?:\([^\s<>()]*\)[^\s<>()\]\"]*)*(?<![.,;:!?]))"
)
# Signatures and sessions last too long for a second fetch to show them.
_VOLATILE_PAIR = re.compile(
    r"(?:_+|cb|cache\w*|nocache|bust\w*|(?=\w*(?:token|nonce|csrf|xsrf))\w++|sig(?:nature)?|hmac"
    r"|exp(?:ires)?|key-pair-id|x-(?:amz|goog)-[^=]*|session_?id)(?:=|$)"
    # With a short value, these name a talk, a story or an insurance.
    r"|(?:session|sid|policy)=.{12}",
    re.I,
)
# A deployment renews these on every image. On a link they name another download.
_IMAGE_VERSION = re.compile(r"\d+|(?:v|ver|version|rev|build|t|ts|time(?:stamp)?|hash)=.*", re.I)
_FILE_DIGEST = re.compile(r"[.-](?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,64}(?=\.\w{2,5}$)")
# Cloudflare hides an address behind another key on each page that it serves.
_HIDDEN_EMAIL = "/cdn-cgi/l/email-protection"


def with_steady_urls(line: str) -> str:
    return _URL.sub(_steady, line) if "://" in line else line


def paths_in(line: str) -> list[str]:
    return [_FILE_DIGEST.sub("", re.split("[?#;]", url)[0]) for _, url in _URL.findall(line)]


def _steady(found: re.Match[str]) -> str:
    address, _, fragment = found["url"].partition("#")
    path, _, query = address.partition("?")
    path, pairs = PATH_SESSION.sub("", path), list(filter(_is_steady, query.split("&")))
    if found["image"]:
        path = found["image"] + _FILE_DIGEST.sub("", path)
        pairs = [pair for pair in pairs if not _IMAGE_VERSION.fullmatch(pair)]
    if path.endswith(_HIDDEN_EMAIL):
        return path
    return path + ("?" + "&".join(sorted(pairs)) if pairs else "") + (fragment and f"#{fragment}")


def _is_steady(pair: str) -> bool:
    name = pair.partition("=")[0]
    return bool(name) and not (TRACKING_PAIR.match(pair) or _VOLATILE_PAIR.match(pair))

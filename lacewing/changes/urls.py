"""URLs without the parts that differ from one visit to the next."""

import re

from lacewing.tracking import PATH_SESSION, TRACKING_PAIR

_VOLATILE_NAME = re.compile(
    r"_+|t|ts|time(?:stamp)?|cb|cache\w*|nocache|bust\w*|rand(?:om)?|rnd|hash|etag"
    r"|(?=\w*(?:token|nonce|csrf|xsrf))\w++|sig(?:nature)?|hmac|exp(?:ires)?|policy|key-pair-id"
    r"|x-(?:amz|goog)-.*|session(?:_?id)?|sid",
    re.I,
)
_VERSION_NAME = re.compile(r"v|ver|version|rev|build", re.I)
# These say which thing is meant, however random they look.
_IDENTIFYING_NAME = re.compile(r"(?:.*[_-])?(?:id|uuid|sku|url|src|file|image)", re.I)
_RANDOM = re.compile(r"[\da-f-]{16,}|1\d{9}(?:\d{3})?|0\.\d{6,}|(?=\D*\d)[\da-z]{24,}", re.I)
# A bundler's digest in a file's name, as in logo.3f2a9c1b.png.
_FILE_DIGEST = re.compile(r"[.-](?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,64}(?=\.\w{2,5}$)")


def steady_url(url: str) -> str:
    address, _, fragment = url.partition("#")
    path, _, query = address.partition("?")
    path = _FILE_DIGEST.sub("", PATH_SESSION.sub("", path))
    query = "&".join(sorted(pair for pair in query.split("&") if _is_steady(pair, path)))
    if _RANDOM.fullmatch(fragment):
        fragment = ""
    return path + (query and f"?{query}") + (fragment and f"#{fragment}")


def _is_steady(pair: str, path: str) -> bool:
    name, equals, value = pair.partition("=")
    if not equals:
        return bool(name) and not name.isdecimal() and not _RANDOM.fullmatch(name)
    if TRACKING_PAIR.match(pair) or _VOLATILE_NAME.fullmatch(name):
        return False
    if _VERSION_NAME.fullmatch(name):
        return path.endswith("/watch")  # There, `v` names a video.
    return bool(_IDENTIFYING_NAME.fullmatch(name)) or not _RANDOM.fullmatch(value)

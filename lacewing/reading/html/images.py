"""The picture that an <img> shows once lazy loading and `srcset` have had their say."""

import re
from collections.abc import Iterator
from typing import Final

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Attributes, Picture
from lacewing.reading.html.addresses import Resolver

_LAZY_SOURCES: Final = (
    "data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload",
    "data-original-src", "data-actualsrc", "data-echo", "nitro-lazy-src",
)  # fmt: skip
_SOURCE_SETS: Final = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE: Final = re.compile(r"[\s,]*(\S*[^\s,])(?:,|\s+([0-9]+(?:\.[0-9]+)?)[wx][^,]*|\s*)")
_PLACEHOLDER: Final = re.compile(
    r"(?:blank|loading|spacer|pixel|transparent|placeholder|1x1)\.\w+"
).fullmatch
_EMBEDDED = re.compile(r"data:image/(?:png|jpe?g|gif|webp|avif);base64,[\w+/=\s]+").fullmatch
_PIXEL_SIZES: Final = ("0", "1", "1px")


def picture_of(
    image: LexborNode, attributes: Attributes, resolver: Resolver, keep_embedded: bool
) -> Picture | None:
    """None for a tracking pixel, an ornament or an image with no usable address."""
    is_pixel = attributes.get("width") in _PIXEL_SIZES or attributes.get("height") in _PIXEL_SIZES
    if is_pixel and attributes.keys().isdisjoint(_LAZY_SOURCES):
        return None
    alt = " ".join((attributes.get("alt") or "").split())
    if not alt and attributes.get("aria-hidden") == "true":
        return None
    for written in _sources(image, attributes):
        if written and not written.startswith("data:") and (url := resolver[written]):
            return Picture(url, alt, attributes)
    if keep_embedded and _EMBEDDED(source := attributes.get("src") or ""):
        return Picture("".join(source.split()), alt, attributes)
    return None


def _sources(image: LexborNode, attributes: Attributes) -> Iterator[str | None]:
    """Where the real image may be named, likeliest first."""
    for name in _LAZY_SOURCES:
        if name in attributes:
            yield attributes[name]
    source = (attributes.get("src") or "").strip()
    if not _PLACEHOLDER(source[source.rfind("/") + 1 :]):
        yield source
    yield _largest(attributes)
    parent, following = image.parent, image.next
    if parent and parent.tag == "picture" and (first := parent.css_first("source, img")):
        yield _largest(first.attributes)
    if following and following.tag == "noscript" and (fallback := following.css_first("img")):
        yield fallback.attributes.get("src")


def _largest(attributes: Attributes) -> str | None:
    for name in _SOURCE_SETS:
        if candidates := _CANDIDATE.findall((attributes.get(name) or "").strip(", \t\n")):
            url: str = max(candidates, key=lambda candidate: float(candidate[1] or 1))[0]
            return url
    return None

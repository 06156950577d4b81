"""Orders a page's images so that those that show its subject come first."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from lacewing.page import Image

_DECORATIVE = re.compile(
    r"(?<![a-z])(?:logo|icon|favicon|sprite|avatar|gravatar|badge|button|emoji|spinner|spacer"
    r"|placeholder|pixel|arrow|flag|ad|advert)s?(?![a-z])"
)
_SIZE_IN_URL = re.compile(r"(?<!\d)(\d{2,4})x(\d{2,4})(?!\d)")
_LARGEST_TRACKER = 3
_ASSUMED_SIDE = 300


@dataclass(frozen=True)
class FoundImage:
    url: str
    alt: str
    width: int | None = None
    height: int | None = None
    in_content: bool = False


def rank_images(found: Iterable[FoundImage], lead_url: str | None, most: int) -> list[Image]:
    """Each image once, best first. `lead_url` is the one that the page offers for previews."""
    images = [image for image in found if not _is_tracker(image)]
    if lead_url and all(image.url != lead_url for image in images):
        images.append(FoundImage(lead_url, ""))
    best: dict[str, Image] = {}
    for image in sorted(images, key=lambda image: -_quality(image, lead_url)):
        best.setdefault(image.url, Image(image.url, image.alt, image.width, image.height))
    return list(best.values())[:most]


def _is_tracker(image: FoundImage) -> bool:
    return any(
        side is not None and side <= _LARGEST_TRACKER for side in (image.width, image.height)
    )


def _quality(image: FoundImage, lead_url: str | None) -> float:
    """A point is worth as much as twice the width and height."""
    path = image.url[:500].lower().partition("?")[0].split("/", 3)[-1]
    width, height = _size(image, path)
    return (
        math.log2(min(width * height, 2_000_000)) / 2
        + 2 * image.in_content
        + 2 * (image.url == lead_url)
        + 0.5 * (len(image.alt) > 3)
        - 3 * bool(_DECORATIVE.search(f"{path} {image.alt[:30].lower()}"))
        - 2 * (max(width, height) > 4 * min(width, height))
        - path.endswith((".svg", ".gif", ".ico"))
    )


def _size(image: FoundImage, path: str) -> tuple[int, int]:
    if side := image.width or image.height:
        return image.width or side, image.height or side
    if match := _SIZE_IN_URL.search(path):
        return max(int(match[1]), 1), max(int(match[2]), 1)
    return _ASSUMED_SIDE, _ASSUMED_SIDE

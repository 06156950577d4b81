"""Orders a page's images so that those that show its subject come first."""

import math
import re

from lacewing.page import Image
from lacewing.reading.block_groups import BlockGroups
from lacewing.reading.html.roles import whole_number

_DECORATIVE = re.compile(
    r"(?<![a-z])(?:logo|icon|favicon|sprite|avatar|gravatar|badge|button|emoji|spinner|spacer"
    r"|placeholder|pixel|arrow|flag|ad|advert)s?(?![a-z])"
)
_SIZE_IN_URL = re.compile(r"(?<!\d)(\d{2,4})x(\d{2,4})(?!\d)")
_LARGEST_TRACKER = 3
_ASSUMED_SIDE = 300


def rank_images(groups: BlockGroups, lead_url: str | None, most: int) -> list[Image]:
    """Each image once, best first. `lead_url` is the one that the page offers for previews."""
    main = set(groups.main)
    # Each image, and whether it is in the main content.
    found: list[tuple[Image, bool]] = []
    for block in dict.fromkeys([*groups.main, *groups.whole]):
        for picture in block.pictures:
            width = whole_number(picture.attributes.get("width"), 0) or None
            height = whole_number(picture.attributes.get("height"), 0) or None
            if not any(side and side <= _LARGEST_TRACKER for side in (width, height)):
                found.append((Image(picture.url, picture.alt, width, height), block in main))
    if lead_url and all(image.url != lead_url for image, _ in found):
        found.append((Image(lead_url, ""), False))
    best: dict[str, Image] = {}
    for image, _ in sorted(found, key=lambda entry: -_quality(entry[0], entry[1], lead_url)):
        best.setdefault(image.url, image)
    return list(best.values())[:most]


def _quality(image: Image, in_content: bool, lead_url: str | None) -> float:
    """A point is worth as much as twice the width and height."""
    path = image.url[:500].lower().partition("?")[0].split("/", 3)[-1]
    width, height = _size(image, path)
    return (
        math.log2(min(width * height, 2_000_000)) / 2
        + 2 * in_content
        + 2 * (image.url == lead_url)
        + 0.5 * (len(image.alt) > 3)
        - 3 * bool(_DECORATIVE.search(f"{path} {image.alt[:30].lower()}"))
        - 2 * (max(width, height) > 4 * min(width, height))
        - path.endswith((".svg", ".gif", ".ico"))
    )


def _size(image: Image, path: str) -> tuple[int, int]:
    if side := image.width or image.height:
        return image.width or side, image.height or side
    if match := _SIZE_IN_URL.search(path):
        return max(int(match[1]), 1), max(int(match[2]), 1)
    return _ASSUMED_SIDE, _ASSUMED_SIDE

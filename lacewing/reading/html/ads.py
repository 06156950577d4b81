"""Ads and cookie banners, most of them known by the names that their makers give them."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import Final

import re2

from lacewing.reading.blocks import Block, Document
from lacewing.reading.html.cookie_notices import find_cookie_notices

_AD: Final = re.compile(
    r"(?:\w+[-_]+)?(?:ads?|adverts?|advertisements?)"
    r"(?:[-_]+(?:banner|block|box|container|holder|label|placeholder|slot|space|unit|wrap|wrapper"
    r"|top|bottom|inline|leaderboard|sidebar|\d+)\w*)*"
    r"|adsbygoogle|ad(?:slot|unit|container|wrapper|box)|(?:div-)?gpt-ad.*|google_ads.*|dfp-.*"
    r"|adthrive-ad|carbonads|ethical-ad.*|taboola.*|outbrain|ezoic-ad"
)
_BANNER: Final = re.compile(
    r"(?:cookies?|gdpr|consent)[-_]*(?:law[-_]info[-_])?"
    r"(?:banner|bar|consent|notice|notification|popup|modal|dialog|overlay|message|warning|alert)"
    r"|onetrust-(?:banner|consent|pc)|cybotcookiebot|didomi-|qc-cmp|usercentrics|cky-(?:consent|modal)"
    r"|cmplz-cookiebanner|truste[-_]|^cc-window$|osano-cm|iubenda-cs|sp_message_container"
)
# A name that either pattern matches has one of these in it. RE2 passes over the others quickly.
_TELLING: Final = re2.compile(
    rb"(?i)cookie|consent|[-\s_\0](?:ads?|adverts?|advertisements?|adsbygoogle|adslot|adunit"
    rb"|adcontainer|adwrapper|adbox|dfp|carbonads|taboola|outbrain|gdpr|onetrust|didomi|cmp"
    rb"|usercentrics|cky|truste|cc|osano|iubenda|sp)[-\s_\0]"
)
# "has-ads" describes a container of the page, not an ad.
_STATE: Final = re.compile(r"(?:has|with|no|without|show|hide|is|tag|category)[-_]")
# More text than this is content, whatever it is called.
_MAX_AD_CHARS: Final = 500
_MAX_BANNER_SHARE: Final = 0.5
_SHORT_BANNER_CHARS: Final = 1000


def find_ads(document: Document) -> set[Block]:
    """The blocks that are in an ad or a cookie banner."""
    ads = set(find_cookie_notices(document))
    if not (telling := _telling(document.names.distinct)):
        return ads
    blocks = document.blocks
    chars_before = [0, *accumulate([0 if each.node.hidden else len(each.text) for each in blocks])]
    most = max(_SHORT_BANNER_CHARS, _MAX_BANNER_SHARE * chars_before[-1])
    for node, name in zip(document.nodes, document.names.of_nodes, strict=True):
        if name not in telling:
            continue
        kind = _kind_of(node.attributes.get("class") or "")
        # A section's id is made from its heading, which may well be about ads or cookies.
        if not kind and node.tag in ("div", "aside", "ins", "dialog"):
            kind = _kind_of(node.attributes.get("id") or "")
        if not kind or node.tag in ("body", "main", "article") or blocks[node.start] in ads:
            continue
        chars = chars_before[node.end] - chars_before[node.start]
        if chars <= (_MAX_AD_CHARS if kind == "ad" else most) and chars < chars_before[-1]:
            inside = blocks[node.start : node.end]
            if not any(block.level == 1 or block.kind == "code" for block in inside):
                ads.update(inside)
    return ads


def _telling(names: list[str]) -> set[int]:
    """The places of the names that are worth matching. The parser leaves no NUL in any."""
    joined = "\0".join([*names, ""]).encode(errors="replace")
    places: set[int] = set()
    place = position = 0
    while found := _TELLING.search(joined, position):
        inside = found.start() + 1
        place += joined.count(0, position, inside)
        places.add(place)
        position = joined.index(0, inside)
    return places


@lru_cache(maxsize=1024)
def _kind_of(names: str) -> str | None:
    for name in names.lower().split():
        if len(name) > 80 or _STATE.match(name):
            continue
        if _BANNER.search(name):
            return "banner"
        if _AD.fullmatch(name):
            return "ad"
    return None

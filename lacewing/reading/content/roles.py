"""What a page's makers call its parts. Each role is a bit, so a part's roles are one number."""

from enum import Enum
from functools import cache

import numpy as np

from lacewing.reading.content.words import HASH_BITS, Array, Bags, split_words


class Role(Enum):
    """The words that name each. One that starts with 0 is a tag. The model relies on the order."""

    MENU = "0nav nav navbar navigation menu submenu megamenu topnav subnav pagination pager"
    FOOTER = "0footer footer foot navfooter contentinfo copyright"
    HEADER = "0header header navheader masthead topbar"
    SIDEBAR = "0aside sidebar aside rail complementary"
    COMMENT = "comment comments commentlist disqus kommentare comentarios"
    RELATED = "related recommended similar upsell recent popular trending latest"
    BODY = "entry body article rte prose richtext wysiwyg markdown story"
    PRODUCT = "product products pdp"
    CARD = "card cards tile teaser result results listing"
    DETAILS = "description desc details spec specs specifications features overview"
    REVIEW = "review reviews rating ratings stars"
    SHARE = "share sharing social"
    OVERLAY = "cookie cookies consent modal popup drawer tooltip dropdown"
    QUESTIONS = "faq faqs accordion question answer 0details"
    POST = "post message postbody reply"
    PRICE = "price prices pricing"
    FILTER = "filter filters facet facets sort refinement"
    TRAIL = "breadcrumb crumbs tags"
    BYLINE = "author meta byline date bio user"
    PROMOTION = "newsletter subscribe signup cta promo ad ads advertisement"
    BUTTON = "0button 0label button btn actions"
    CAPTION = "0figure 0figcaption caption credit gallery"
    TITLE = "title heading headline name"
    CAROUSEL = "carousel slider swiper slide slick"
    CONTENTS = "toc contents"
    HERO = "hero intro"
    UNSEEN = "sr hidden visually screen mobile skip"
    PARAGRAPH = "0p"
    TAB = "tab tabs tabpanel"
    SIGNATURE = "signature sig quote 0blockquote"
    TESTIMONIAL = "testimonial"
    SECTION = "0section section"


@cache
def bits_of(*wanted: Role) -> int:
    return sum(1 << place for place, role in enumerate(Role) if role in wanted)


def _roles_by_hash() -> Array:
    hashes = split_words([role.value for role in Role]).hashes
    roles = np.zeros(1 << HASH_BITS, np.uint32)
    roles[hashes.items] = 1 << hashes.owners
    return roles


_ROLES = _roles_by_hash()


def roles_of(names: Bags) -> Array:
    """Each name has a word, if only its tag."""
    return np.bitwise_or.reduceat(_ROLES.take(names.items), names.bounds[:-1])


def union(roles: Array, owners: Array, count: int) -> Array:
    united = np.zeros(count, np.uint32)
    np.bitwise_or.at(united, owners, roles)
    return united


def has(roles: Array, *wanted: Role) -> Array:
    return (roles & bits_of(*wanted)).astype(bool)


def as_rows(roles: Array) -> Array:
    """A row of ones and zeros for each role."""
    return np.unpackbits(roles.astype("<u4").view(np.uint8)).reshape(len(roles), -1).T

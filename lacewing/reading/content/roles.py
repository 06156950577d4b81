"""What a page's makers call its parts. Each role is a bit, so a part's roles are one number."""

from enum import IntFlag, auto

import numpy as np

from lacewing.reading.content.words import HASH_BITS, Array, Bags, split_words


class Role(IntFlag):
    MENU = auto()
    FOOTER = auto()
    HEADER = auto()
    SIDEBAR = auto()
    COMMENT = auto()
    RELATED = auto()
    BODY = auto()
    PRODUCT = auto()
    CARD = auto()
    DETAILS = auto()
    REVIEW = auto()
    SHARE = auto()
    OVERLAY = auto()
    QUESTIONS = auto()
    POST = auto()
    PRICE = auto()
    FILTER = auto()
    TRAIL = auto()
    BYLINE = auto()
    PROMOTION = auto()
    BUTTON = auto()
    CAPTION = auto()
    TITLE = auto()
    CAROUSEL = auto()
    CONTENTS = auto()
    HERO = auto()
    UNSEEN = auto()
    PARAGRAPH = auto()
    TAB = auto()
    SIGNATURE = auto()
    TESTIMONIAL = auto()
    SECTION = auto()


# A word that starts with 0 is a tag.
_WORDS = {
    Role.MENU: "0nav nav navbar navigation menu submenu megamenu topnav subnav pagination pager",
    Role.FOOTER: "0footer footer foot navfooter contentinfo copyright",
    Role.HEADER: "0header header navheader masthead topbar",
    Role.SIDEBAR: "0aside sidebar aside rail complementary",
    Role.COMMENT: "comment comments commentlist disqus kommentare comentarios",
    Role.RELATED: "related recommended similar upsell recent popular trending latest",
    Role.BODY: "entry body article rte prose richtext wysiwyg markdown story",
    Role.PRODUCT: "product products pdp",
    Role.CARD: "card cards tile teaser result results listing",
    Role.DETAILS: "description desc details spec specs specifications features overview",
    Role.REVIEW: "review reviews rating ratings stars",
    Role.SHARE: "share sharing social",
    Role.OVERLAY: "cookie cookies consent modal popup drawer tooltip dropdown",
    Role.QUESTIONS: "faq faqs accordion question answer 0details",
    Role.POST: "post message postbody reply",
    Role.PRICE: "price prices pricing",
    Role.FILTER: "filter filters facet facets sort refinement",
    Role.TRAIL: "breadcrumb crumbs tags",
    Role.BYLINE: "author meta byline date bio user",
    Role.PROMOTION: "newsletter subscribe signup cta promo ad ads advertisement",
    Role.BUTTON: "0button 0label button btn actions",
    Role.CAPTION: "0figure 0figcaption caption credit gallery",
    Role.TITLE: "title heading headline name",
    Role.CAROUSEL: "carousel slider swiper slide slick",
    Role.CONTENTS: "toc contents",
    Role.HERO: "hero intro",
    Role.UNSEEN: "sr hidden visually screen mobile skip",
    Role.PARAGRAPH: "0p",
    Role.TAB: "tab tabs tabpanel",
    Role.SIGNATURE: "signature sig quote 0blockquote",
    Role.TESTIMONIAL: "testimonial",
    Role.SECTION: "0section section",
}


def _roles_by_hash() -> Array:
    hashes = split_words(list(_WORDS.values())).hashes
    roles = np.zeros(1 << HASH_BITS, np.uint32)
    roles[hashes.items] = np.array(list(_WORDS), np.uint32)[hashes.owners]
    return roles


_ROLES = _roles_by_hash()


def roles_of(names: Bags) -> Array:
    return union(_ROLES.take(names.items), names.owners, len(names.sizes))


def union(roles: Array, owners: Array, count: int) -> Array:
    united = np.zeros(count, np.uint32)
    np.bitwise_or.at(united, owners, roles)
    return united


def has(roles: Array, wanted: Role) -> Array:
    return (roles & wanted.value).astype(bool)


def as_rows(roles: Array) -> Array:
    """A row of ones and zeros for each role."""
    return np.unpackbits(roles.astype("<u4").view(np.uint8)).reshape(len(roles), -1).T

"""What `<meta name="robots">` and `X-Robots-Tag` ask of Lacewing."""

import re
from collections.abc import Mapping

from crawler.fetching.rules import PRODUCT_TOKEN

_MEANINGS = {"noindex": {"noindex"}, "nofollow": {"nofollow"}, "none": {"noindex", "nofollow"}}
# In a header, "name:" starts the rules for one crawler, unless it is a rule that takes a value.
_AGENT = re.compile(r"\s*(?!max-|unavailable_after)([a-z][\w-]*)\s*:(.*)")


def robots_directives(meta: Mapping[str, str], header: str) -> set[str]:
    """Which of `noindex` and `nofollow` apply. `meta` has each tag's content by its name."""
    if not (meta or header):
        return set()
    rules = [meta.get("robots", "").lower(), meta.get(PRODUCT_TOKEN, "").lower()]
    for line in header.lower().splitlines():
        agent = PRODUCT_TOKEN
        for rule in line.split(","):
            if named := _AGENT.match(rule):
                agent, rule = named.groups()
            if agent == PRODUCT_TOKEN:
                rules.append(rule)
    words = re.split(r"[\s,;]+", re.sub(r":\s+", ":", ",".join(rules)))
    return {directive for word in words for directive in _MEANINGS.get(word, ())}

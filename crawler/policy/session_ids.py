"""Session ids under names that `url_key` does not know, renewed on every page."""

import re
from collections import Counter

from crawler.policy.refusal import Refusal
from crawler.policy.trails import LinkVerdict, Trail, TrailState, digest_of, state_of

TOKEN = re.compile(r"(?<=[=/])(?=[a-z]*\d)(?=\d*[a-z])[\da-z]{16,}(?=[&/;?]|$)", re.IGNORECASE)

_RULE = "session"
_REMEMBERED_LINKS = 256
_REFUSAL = Refusal("trap", "It was already found, under another session id.")


class SessionIdTrap:
    """Where nearly all of a page's links share one new token, that token names no page.

    The trail then lists the pages that were already linked on the way here.
    """

    def __init__(self, address: str, trail: Trail | None, links: list[str]) -> None:
        self._token = _shared_token(links, address)
        self._offered = state_of(trail, _RULE).seen
        places = [self._place(link) for link in links if self._token and self._token in link]
        # The earliest are the site's navigation, which every page repeats.
        seen = tuple(dict.fromkeys([*self._offered, *places]))[:_REMEMBERED_LINKS]
        self._trail = TrailState(seen=seen).trail(_RULE)

    def judge(self, link: str) -> LinkVerdict | None:
        if not self._token or self._token not in link:
            return None
        return (_REFUSAL, None) if self._place(link) in self._offered else (None, self._trail)

    def _place(self, link: str) -> int:
        return digest_of([link.replace(self._token, "")])


def _shared_token(links: list[str], own_address: str) -> str:
    counts = Counter(token for link in links for token in TOKEN.findall(link.partition("?")[2]))
    for token, count in counts.most_common(1):
        paths = {link.partition("?")[0] for link in links if token in link}
        if len(paths) >= 3 and count >= 0.8 * len(links) and token not in own_address:
            return str(token)
    return ""

"""What one robots.txt says to Lacewing, read to RFC 9309."""

import re
from functools import cached_property
from itertools import chain
from typing import Self

from protego import Protego
from w3lib.encoding import html_to_unicode

PRODUCT_TOKEN = "lacewing"
# RFC 9309 asks that at least 500 KiB be read.
MAX_ROBOTS_BYTES = 512 * 1024

_LINE_END = re.compile(r"\r\n?|\n")
_AGENT_LINE = re.compile(r"user[- ]?agent\b\s*:?\s*(\*(?!\S)|\*?[a-z_-]*)", re.IGNORECASE)
_PLAIN_TEXT = re.compile(r"%..|([\w./=?-]+)", re.ASCII)
_ESCAPED_SLASH = re.compile("%2F", re.IGNORECASE)
_MAX_SPELLINGS = 4
_RULE_LINE = re.compile(r"(?:di[as]{1,3}l{1,2}[ao]w|allow)\b", re.IGNORECASE)


class RobotsRules:
    """`status` is that of the answer: 4xx allows everything, and 5xx nothing."""

    def __init__(self, status: int, text: str = "", token: str = PRODUCT_TOKEN) -> None:
        self.status = status
        self.text = text
        lines = [line.partition("#")[0].strip() for line in _LINE_END.split(text)]
        self.sitemaps = list(dict.fromkeys(Protego.parse(_sitemap_lines(lines)).sitemaps))
        self.rules_for_us = _group_for(token, lines)
        self._parser = _parser_of(self.rules_for_us)
        self.crawl_delay = self._parser.crawl_delay(token)

    @classmethod
    def from_answer(cls, status: int, body: bytes, token: str = PRODUCT_TOKEN) -> Self:
        if not 200 <= status < 300:
            return cls(status)
        if len(body) >= MAX_ROBOTS_BYTES:
            # Half a rule would be a wider rule.
            body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
        return cls(status, html_to_unicode("charset=utf-8", body)[1].lstrip("\ufffd\ufeff"), token)

    @property
    def is_unavailable(self) -> bool:
        return self.status >= 500

    def allows(self, url: str) -> bool:
        if self.is_unavailable:
            return False
        return not self.rules_for_us or self._parser.can_fetch(_plain_query(url), "*")

    def rule_against(self, url: str) -> str:
        """The line that disallows a URL: the longest of those that would do so alone."""
        # Asking Protego about each line is slow, so the likely ones go first.
        likely = (line for line, literal in self._disallows if literal in url)
        lines = chain(likely, self.rules_for_us)
        return next(
            line for line in lines if not _parser_of([line]).can_fetch(_plain_query(url), "*")
        )

    @cached_property
    def _disallows(self) -> list[tuple[str, str]]:
        """The Disallow lines, longest first, each with the longest plain text in its pattern."""
        return [
            (line, max(_PLAIN_TEXT.findall(line, rule.end()), key=len, default=""))
            for line in sorted(self.rules_for_us, key=len, reverse=True)
            if (rule := _RULE_LINE.match(line)) and rule[0].lower() != "allow"
        ]


def _parser_of(lines: list[str]) -> Protego:
    return Protego.parse("\n".join(["User-agent: *", *chain.from_iterable(map(_spellings, lines))]))


def _plain_query(text: str) -> str:
    """In a query, %2F and / are the same (RFC 9309, 2.2.2), though not to Protego."""
    if "%2" not in text:
        return text
    path, mark, query = text.partition("?")
    return path + mark + _ESCAPED_SLASH.sub("/", query)


def _spellings(line: str) -> list[str]:
    """With no `?` in a rule, the query may begin inside any `*` that comes before its %2F."""
    if "?" in line or not (slash := _ESCAPED_SLASH.search(line)):
        return [_plain_query(line)]
    stars = [at for at in range(slash.start()) if line[at] == "*"][:_MAX_SPELLINGS]
    return [line, *(_plain_query(f"{line[:at]}*?{line[at:]}") for at in stars)]


def _sitemap_lines(lines: list[str]) -> str:
    return "\n".join(line for line in lines if line[:4].lower() == "site")


def _group_for(token: str, lines: list[str]) -> list[str]:
    """The lines of all groups that name the token or, with none, of those for `*`.

    Protego's own choice takes `User-agent: Lace` for us, and `Lacewing/1.0` for another.
    """
    groups: dict[str, list[str]] = {}
    # Only a rule ends a group, but a Crawl-delay is for the agents named just above it.
    in_group: set[str] = set()
    just_named: set[str] = set()
    has_rules = has_delay = False
    for line in lines:
        if match := _AGENT_LINE.match(line):
            agents = {match[1].lower()} & {token, "*"}
            in_group = agents if has_rules else in_group | agents
            just_named = agents if has_rules or has_delay else just_named | agents
            has_rules = has_delay = False
            for agent in agents:
                groups.setdefault(agent, [])
        elif _RULE_LINE.match(line):
            has_rules = True
            for agent in in_group:
                groups[agent].append(line)
        elif line[:5].lower() == "crawl":
            has_delay = True
            for agent in just_named:
                groups[agent].append(line)
    return groups.get(token, groups.get("*", []))

"""An alert in the JSON of Slack, Discord and ntfy, within each one's limits."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

import orjson

from worker.alerts.message import Alert
from worker.alerts.text import fit

# The URL to post to, and what.
Post = tuple[str, dict[str, Any]]

_SLACK_HEADER, _SLACK_TEXT = 150, 3000
_DISCORD_TITLE, _DISCORD_DESCRIPTION = 256, 4096
# With the link, they keep the whole request within the 4,096 bytes that every ntfy server takes.
_NTFY_TITLE, _NTFY_MESSAGE = 250, 2600
_DISCORD_MARK = re.compile(r"[\\*_~`|<>\[\]#]|^[-+]")
_MENTION = re.compile(r"@(?=\S)")


def slack(url: str, alert: Alert) -> Post:
    """The page's words are `plain_text`, in which Slack parses nothing. Links stand apart."""
    title = fit(map(_for_slack, _without_mentions(alert.title)), _SLACK_HEADER)
    blocks: list[dict[str, Any]] = [{"type": "header", "text": _plain_text(title)}]
    for section in alert.sections:
        lines = (f"{_for_slack(_without_mentions(line))}\n" for line in section.lines)
        if text := fit(lines, _SLACK_TEXT):
            blocks.append({"type": "section", "text": _plain_text(text)})
        if section.url:
            link = f"<{section.url.replace('&', '&amp;')}|Open the page>"
            elements = [{"type": "mrkdwn", "text": link, "verbatim": True}]
            blocks.append({"type": "context", "elements": elements})
    # `text` is what a notification shows.
    return url, {"text": title, "mrkdwn": False, "unfurl_links": False, "blocks": blocks}


def _plain_text(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": text, "emoji": False}


def _for_slack(text: str) -> str:
    return html.escape(text, quote=False)


def discord(url: str, alert: Alert) -> Post:
    body = pieces(alert, _for_discord, lambda link: f"[Open the page]({link})")
    embed = {
        "title": fit(map(_for_discord, _without_mentions(alert.title)), _DISCORD_TITLE),
        "url": alert.url,
        "description": fit(body, _DISCORD_DESCRIPTION),
    }
    # Without `wait`, Discord answers 204 even for a message that it did not save.
    parts = urlsplit(url)
    url = parts._replace(query="&".join(filter(None, [parts.query, "wait=true"]))).geturl()
    return url, {"embeds": [embed], "allowed_mentions": {"parse": []}}


def _for_discord(text: str) -> str:
    return _DISCORD_MARK.sub(r"\\\g<0>", _without_mentions(text))


def _without_mentions(text: str) -> str:
    """For other servers that take these formats, and read @channel wherever it stands."""
    return _MENTION.sub("@\u200b", text)


def ntfy(url: str, alert: Alert) -> Post:
    """As JSON to the server's root, so that none of the page's words is in a header."""
    parts = urlsplit(url)
    root, _, topic = parts.path.rpartition("/")
    only = alert.sections[0].url if len(alert.sections) == 1 else None
    return parts._replace(path=f"{root}/").geturl(), {
        "topic": topic,
        "title": fit(alert.title, _NTFY_TITLE, _json_size),
        "message": fit(pieces(alert), _NTFY_MESSAGE, _json_size),
        "click": only or alert.url,
    }


def _json_size(text: str) -> int:
    return len(orjson.dumps(text)) - 2


def pieces(
    alert: Alert, escape: Callable[[str], str] = str, link: Callable[[str], str] = str
) -> Iterator[str]:
    """The alert's body, line by line."""
    for section in alert.sections:
        yield from (f"{escape(line)}\n" for line in section.lines)
        yield f"{link(section.url)}\n\n" if section.url else "\n"

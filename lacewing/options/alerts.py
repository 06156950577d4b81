"""When a monitor sends an alert, and where to."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from lacewing.job import Channel
from lacewing.options.declare import Options, option
from lacewing.options.jobs import WebhookTarget, check_webhook_url
from lacewing.problems import invalid

# With no % or !, by which some mail servers relay to another domain.
EMAIL_ADDRESS = re.compile(r"[\w+'-]+(?:\.[\w+'-]+)*@[a-z\d-]+(?:\.[a-z\d-]+)*", re.ASCII | re.I)
_NTFY_TOPIC = re.compile(r"/[\w-]{1,64}$", re.ASCII)
_LONGEST_TEXT = 500


def _check_texts(texts: list[str]) -> list[str]:
    if not all(text.strip() and len(text) <= _LONGEST_TEXT for text in texts):
        raise ValueError(f"must hold texts of 1 to {_LONGEST_TEXT} characters")
    return texts


@dataclass(frozen=True, kw_only=True)
class Conditions(Options):
    """Any one that is met sends an alert. With none, every change does."""

    below: float | None = option(None, "Alert when `field` falls below this number.")
    above: float | None = option(None, "Alert when `field` rises above this number.")
    field: str = option(
        "price",
        "What `below` and `above` read: a field's name or dotted path in the product,"
        " `extract_schema` or the resource.",
        least=1,
        most=200,
    )
    back_in_stock: bool = option(False, "Alert when the product or a variant comes into stock.")
    text_appears: list[str] = option(
        [],
        "Alert when one of these texts appears, in any case.",
        most=20,
        prose=True,
        clean=_check_texts,
    )
    text_disappears: list[str] = option(
        [], "Alert when one of these texts goes.", most=20, prose=True, clean=_check_texts
    )
    only_additions: bool = option(
        False, "Alert on a change only if it brings a new line or a new page."
    )
    ignore_order: bool = option(False, "Send no alert for lines or rows that have only moved.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.below is None and self.above is None and self.differing_from_default("field"):
            raise invalid("`field` needs `below` or `above`.", "Add one, or drop `field`.")
        if self.below is not None and self.above is not None and self.below > self.above:
            raise invalid(
                "Every number is under `below` or over `above`, and either sends an alert.",
                "To hear when the field leaves a range, give its lower end as `below`.",
            )


def _check_ntfy_url(typed: str) -> str:
    url = check_webhook_url(typed)
    if not _NTFY_TOPIC.search(urlsplit(url).path):
        raise ValueError("must end with a topic, as https://ntfy.sh/my-topic does")
    return url


def _check_addresses(addresses: list[str]) -> list[str]:
    for address in addresses:
        if len(address) > 254 or not EMAIL_ADDRESS.fullmatch(address):
            raise ValueError(f"has {address[:60]!r}, which is no address such as ada@example.com")
    return list(dict.fromkeys(addresses))


@dataclass(frozen=True, kw_only=True)
class Channels(WebhookTarget):
    slack_url: str | None = option(
        None, "A Slack incoming webhook to alert.", secret=True, clean=check_webhook_url
    )
    discord_url: str | None = option(
        None, "A Discord webhook to alert.", secret=True, clean=check_webhook_url
    )
    ntfy_url: str | None = option(
        None,
        "An ntfy topic to alert. For a token, write https://:TOKEN@ntfy.sh/TOPIC.",
        secret=True,
        clean=_check_ntfy_url,
    )
    email_to: list[str] = option(
        [],
        "Addresses to alert, of those that the operator allows.",
        most=10,
        clean=_check_addresses,
    )

    @property
    def channel_urls(self) -> dict[Channel, str]:
        urls: dict[Channel, str | None] = {
            "webhook": self.webhook_url,
            "slack": self.slack_url,
            "discord": self.discord_url,
            "ntfy": self.ntfy_url,
        }
        return {channel: url for channel, url in urls.items() if url}

    @property
    def channels(self) -> list[Channel]:
        return [*self.channel_urls, "email"] if self.email_to else [*self.channel_urls]

"""Whom alerts may be mailed to: only those that the operator lists, so never a stranger."""

from lacewing.problems import Code, Problem, invalid
from worker.settings import EmailSettings


def check_recipients(addresses: list[str], settings: EmailSettings) -> None:
    if addresses and not settings.smtp_url:
        raise Problem(
            Code.NOT_CONFIGURED,
            "This server has no mail server, so `email_to` cannot be used.",
            hint="The operator sets LACEWING_SMTP_URL, LACEWING_EMAIL_FROM and"
            " LACEWING_EMAIL_RECIPIENTS.",
        )
    for address in addresses:
        if not is_allowed(address, settings):
            raise invalid(
                f"`email_to` has {address}, which this server may not write to.",
                "Ask the operator to add it, or its @domain, to LACEWING_EMAIL_RECIPIENTS.",
            )


def is_allowed(address: str, settings: EmailSettings) -> bool:
    entries = {address.lower(), address[address.index("@") :].lower()}
    return not entries.isdisjoint(settings.email_recipients)

"""Alerts by email, through the operator's SMTP server."""

import asyncio
import logging
import smtplib
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, parseaddr
from typing import Any, ClassVar
from urllib.parse import unquote, urlsplit

from lacewing.job import Channel
from lacewing.loopback import is_loopback
from worker.alerts.chat import pieces
from worker.alerts.message import Alert
from worker.alerts.recipients import check_recipients, is_allowed
from worker.runtime import Runtime
from worker.settings import EmailSettings

# Not every server takes 8-bit mail.
_POLICY = SMTP.clone(cte_type="7bit")
# Each holds one of the loop's threads, which a silent mail server must not use up.
_connections = asyncio.Semaphore(2)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Email:
    channel: ClassVar[Channel] = "email"

    account: str
    monitor_id: str
    recipients: list[str]
    alert: Alert

    @property
    def body(self) -> dict[str, Any]:
        return vars(self.alert)


async def send(runtime: Runtime, email: Email, timeout: float) -> dict[str, Any]:
    """A delivery's `delivered`, `status` and `error`."""
    settings = runtime.email_settings
    # The operator may have taken an address off the list since.
    recipients = [one for one in email.recipients if is_allowed(one, settings)]
    check_recipients(recipients or email.recipients, settings)
    if await _count(runtime, email.account, 1) > settings.emails_per_hour:
        await _count(runtime, email.account, -1)
        reason = "The account has sent as many emails as LACEWING_EMAILS_PER_HOUR allows."
        return {"delivered": False, "error": reason}
    try:
        async with _connections:
            message = _message(email, recipients, settings)
            refused = await asyncio.to_thread(_submit, message, recipients, settings, timeout)
    except (OSError, UnicodeError) as error:
        # An outage must not use up the hour's emails.
        await _count(runtime, email.account, -1)
        return {"delivered": False} | _failure(error)
    if missed := sorted({*email.recipients} - {*recipients} | refused):
        return {"delivered": True, "status": 250, "error": f"Refused for {', '.join(missed)}."}
    return {"delivered": True, "status": 250}


async def _count(runtime: Runtime, account: str, step: int) -> int:
    """The account's emails in the hour that began with the first of them."""
    key = f"lw:account:{account}:emails"
    async with runtime.redis.pipeline() as pipeline:
        pipeline.set(key, 0, ex=3600, nx=True)
        pipeline.incrby(key, step)
        return int((await pipeline.execute())[1])


def _message(email: Email, recipients: list[str], settings: EmailSettings) -> EmailMessage:
    message, sender = EmailMessage(_POLICY), settings.email_from or ""
    message["From"], message["To"] = sender, ", ".join(recipients)
    message["Subject"], message["Date"] = email.alert.title, formatdate(usegmt=True)
    # The same on each attempt, so that a mailbox can drop a repeat.
    message["Message-ID"] = f"<{email.alert.event_id}@{parseaddr(sender)[1].partition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    footer = f"-- \nSent by the Lacewing monitor {email.monitor_id}. Its owner can stop it.\n"
    message.set_content("".join(pieces(email.alert)) + footer)
    return message


def _submit(
    message: EmailMessage, recipients: list[str], settings: EmailSettings, timeout: float
) -> set[str]:
    """Returns the recipients that were refused, if others were taken."""
    url, tls = urlsplit(settings.smtp_url or ""), ssl.create_default_context()
    host, is_tls = url.hostname or "", url.scheme == "smtps"
    with closing(
        smtplib.SMTP_SSL(host, url.port or 465, timeout=timeout, context=tls)
        if is_tls
        else smtplib.SMTP(host, url.port or 587, timeout=timeout)
    ) as server:
        server.ehlo_or_helo_if_needed()
        # A password leaves this machine only under TLS. A local relay seldom has a certificate.
        is_offered, is_local = server.has_extn("starttls"), is_loopback(host)
        if not is_tls and (is_offered and url.username if is_local else is_offered or url.username):
            server.starttls(context=tls)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        refused = server.send_message(message, to_addrs=recipients)
        with suppress(OSError):
            server.quit()
    return set(refused)


def _failure(error: Exception) -> dict[str, Any]:
    """The server's own words may name the operator's host or user, so only the log has them."""
    logger.warning("The mail server in LACEWING_SMTP_URL failed: %r", error)
    match error:
        case smtplib.SMTPRecipientsRefused():
            status = next(iter(error.recipients.values()))[0]
            return {"status": status, "error": "The mail server refused every recipient."}
        case smtplib.SMTPAuthenticationError():
            return {"status": error.smtp_code, "error": "The mail server refused the login."}
        case smtplib.SMTPResponseException():
            return {"status": error.smtp_code, "error": "The mail server refused the message."}
        case smtplib.SMTPNotSupportedError():
            return {"error": "The mail server does not offer the STARTTLS or login that is needed."}
        case ssl.SSLError():
            return {"error": "TLS with the mail server failed, or its certificate is not trusted."}
    return {"error": "The mail server could not be reached. The worker's log has the cause."}

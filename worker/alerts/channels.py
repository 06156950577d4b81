"""An item of an alert's outbox, made ready for its channel."""

from typing import cast

import orjson

from lacewing.decoding import build
from lacewing.job import Channel
from worker.alerts import chat
from worker.alerts.mail import Email
from worker.alerts.message import Alert
from worker.backend import Backend
from worker.monitors import records
from worker.webhooks.outbox import Webhook

_FORMATS = {"slack": chat.slack, "discord": chat.discord, "ntfy": chat.ntfy}


def monitor_alert(backend: Backend, owner: str, item: str) -> Webhook | Email | None:
    """`owner` is MONITOR:CHANNEL. The address is read now, so correcting it frees what waits."""
    monitor_id, _, name = owner.partition(":")
    monitor, channel = records.find(backend, monitor_id), cast(Channel, name)
    if not monitor or channel not in monitor.options.channels:
        return None
    alert = build(Alert, orjson.loads(item))
    if channel == "email":
        return Email(monitor.account, monitor.id, monitor.options.email_to, alert)
    url, payload = _FORMATS[channel](monitor.options.channel_urls[channel], alert)
    return Webhook(url, None, vars(alert), payload=payload, channel=channel)

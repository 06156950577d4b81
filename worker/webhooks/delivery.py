"""Sending webhooks and alerts, apart from the work that causes them."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

import orjson
from redis import RedisError

from crawler.fetching.origins import split_credentials
from crawler.fetching.transport.failures import connection_problem
from crawler.fetching.transport.messages import Message
from crawler.fetching.transport.pool import ConnectionPool
from crawler.fetching.transport.routes import Router
from lacewing.problems import Problem
from lacewing.times import iso_time
from lacewing.urls import host_of
from lacewing.version import VERSION
from lacewing.webhooks import SIGNATURE_HEADER, sign
from worker import leases
from worker.alerts import mail
from worker.alerts.channels import monitor_alert
from worker.alerts.mail import Email
from worker.backend import Backend
from worker.jobs.webhooks import job_webhook
from worker.monitors.recording import monitor_webhook
from worker.runtime import Runtime
from worker.scripts import Script
from worker.webhooks.addresses import webhook_guard
from worker.webhooks.outbox import ATTEMPTS_KEPT, Webhook

TIMEOUT_SECONDS = 15
OUTBOXES_AT_ONCE = 64
_RETRIES = {"first_wait": 1, "longest_wait": 900, "give_up_after": 86_400}
# HTTP's and SMTP's answers to an alert that is malformed, too large or taken for spam.
_REFUSALS = (400, 413, 552, 554)
# For each kind of owner: what makes a webhook of its id and an item, or None if it is gone.
_SOURCES: dict[str, Callable[[Backend, str, str], Webhook | Email | None]] = {
    "job": job_webhook,
    "monitor": monitor_webhook,
    "alert": monitor_alert,
}

_CLAIM = Script("webhooks/claim.lua")
_ATTEMPT = Script("webhooks/attempt.lua")
_sending: set[asyncio.Task[None]] = set()

logger = logging.getLogger(__name__)


async def deliver_due(runtime: Runtime) -> None:
    room = OUTBOXES_AT_ONCE - len(_sending)
    for lease in await _CLAIM.run_async(runtime.redis, count=room, **leases.terms()):
        _sending.add(task := asyncio.create_task(_deliver(runtime, lease["subject"], lease["id"])))
        task.add_done_callback(_sending.discard)


def open_client(runtime: Runtime) -> closing[ConnectionPool]:
    return closing(ConnectionPool(Router(webhook_guard(runtime.backend.job_settings))))


async def _deliver(runtime: Runtime, owner: str, lease: str) -> None:
    """If this is cut short, the lease expires and a worker sends the item again."""
    try:
        with runtime.leases.hold(lease), open_client(runtime) as client:
            await _empty(runtime, owner, lease, client)
    except (RedisError, Problem) as error:
        logger.warning("Webhooks of %s must wait: %s", owner, error)


async def _empty(runtime: Runtime, owner: str, lease: str, client: ConnectionPool) -> None:
    kind, _, owner_id = owner.partition(":")
    given: dict[str, Any] = {"owner": owner, "lease": lease, "attempts_kept": ATTEMPTS_KEPT}
    while item := await _ATTEMPT.run_async(runtime.redis, **given, **_RETRIES):
        message = await asyncio.to_thread(_SOURCES[kind], runtime.backend, owner_id, item)
        if not message:
            return
        outcome = await attempt(runtime, client, message)
        is_refused = kind == "alert" and outcome.get("status") in _REFUSALS
        given |= {"item": item, "attempt": outcome, "is_refused": is_refused}


async def attempt(
    runtime: Runtime, client: ConnectionPool, message: Webhook | Email
) -> dict[str, Any]:
    """Sends it once. The answer has those members of a `Delivery` that are known here."""
    sent_at, started = iso_time(), time.monotonic()
    outcome: dict[str, Any]
    try:
        if isinstance(message, Email):
            outcome = await mail.send(runtime, message, TIMEOUT_SECONDS)
        else:
            body = orjson.dumps(message.payload or message.body | {"sent_at": sent_at})
            status = await _post(client, message, body)
            outcome = {"delivered": 200 <= status < 300, "status": status}
    except Problem as problem:
        outcome = {"delivered": False, "error": problem.detail}
    return outcome | {
        "channel": message.channel,
        "event_id": message.body["event_id"],
        "event": message.body["event"],
        "sent_at": sent_at,
        "duration_ms": round(1000 * (time.monotonic() - started)),
    }


async def _post(client: ConnectionPool, webhook: Webhook, body: bytes) -> int:
    ours = {"Content-Type": "application/json", "User-Agent": f"Lacewing/{VERSION} (webhook)"}
    url, credentials = split_credentials(webhook.url)
    given = {name.title(): value for name, value in webhook.headers.items()}
    headers = {"Accept": "*/*"} | credentials | given | ours
    if webhook.secret:
        headers[SIGNATURE_HEADER] = sign(body, webhook.secret)
    sent = [(name.encode(), value.encode()) for name, value in headers.items()]
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            with closing(await client.send(Message("POST", url, sent, body))) as answer:
                return answer.status
    except TimeoutError as error:
        raise connection_problem(error, host_of(url)) from None

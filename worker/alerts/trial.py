"""The call that tries a monitor's channels. It skips the outboxes, which may be held up."""

import asyncio
from secrets import token_hex

import orjson

from lacewing.job import Channel, Delivery
from lacewing.monitor import AlertTest
from lacewing.times import iso_time
from worker.alerts.channels import monitor_alert
from worker.alerts.message import alert_of
from worker.calls.call import Call
from worker.monitors import records
from worker.monitors.conditions import Verdict
from worker.monitors.recording import event_body, monitor_webhook
from worker.runtime import Runtime
from worker.webhooks.delivery import attempt, open_client


async def send_test(runtime: Runtime, call: Call, monitor_id: str) -> AlertTest:
    backend = runtime.backend
    monitor = await asyncio.to_thread(records.get, backend, call.account, monitor_id)
    event = event_body(monitor, "test", monitor.checks, iso_time())
    event["event_id"] += f"-{token_hex(4)}"
    alert = await asyncio.to_thread(alert_of, event, Verdict())

    async def send(channel: Channel) -> Delivery | None:
        source, owner, item = (
            (monitor_webhook, monitor.id, orjson.dumps(event))
            if channel == "webhook"
            else (monitor_alert, f"{monitor.id}:{channel}", orjson.dumps(alert))
        )
        if not (message := await asyncio.to_thread(source, backend, owner, item.decode())):
            return None
        with open_client(runtime) as client:
            outcome = {"status": None, "error": None} | await attempt(runtime, client, message)
        return Delivery(**outcome, attempt=1, will_retry=False)  # type: ignore[arg-type]

    deliveries = await asyncio.gather(*map(send, monitor.options.channels))
    return AlertTest([delivery for delivery in deliveries if delivery])

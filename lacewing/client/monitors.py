"""Monitors."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any

from lacewing.client.calls import Call, making, path_of
from lacewing.client.connection import Connected
from lacewing.client.keywords import Idempotent, takes
from lacewing.job import Delivery
from lacewing.monitor import AlertTest, Baseline, Check, CheckStatus, MonitorReport
from lacewing.options.monitors import MonitorOptions, MonitorUpdate


@dataclass(frozen=True, kw_only=True)
class _MonitorKeywords(Idempotent, MonitorOptions):
    pass


class Monitors(Connected):
    @takes(_MonitorKeywords)
    async def create_monitor(self, url: str, **options: Any) -> MonitorReport:
        """Start watching. The first check takes the baseline."""
        call = making("/v1/monitor", options | {"url": url})
        return await self._connection.get(MonitorReport, call)

    def monitors(self) -> AsyncGenerator[MonitorReport, None]:
        """The account's monitors, newest first."""
        return self._connection.items(MonitorReport, Call("GET", "/v1/monitor"))

    async def monitor(self, monitor_id: str) -> MonitorReport:
        """A monitor's options and state."""
        return await self._connection.get(MonitorReport, _call("GET", monitor_id))

    @takes(MonitorUpdate)
    async def update_monitor(self, monitor_id: str, **options: Any) -> MonitorReport:
        """Change the options given, and no others. None restores a default."""
        return await self._connection.get(MonitorReport, _call("PATCH", monitor_id, **options))

    async def delete_monitor(self, monitor_id: str) -> MonitorReport:
        """Delete a monitor with its history."""
        return await self._connection.get(MonitorReport, _call("DELETE", monitor_id))

    async def check_monitor(self, monitor_id: str) -> MonitorReport:
        """Ask for a check now. The answer does not wait for it."""
        return await self._connection.get(MonitorReport, _call("POST", monitor_id, "check"))

    async def test_monitor(self, monitor_id: str) -> AlertTest:
        """Send a test to each of its channels, and wait to see how each fared."""
        return await self._connection.get(AlertTest, _call("POST", monitor_id, "test"))

    def monitor_checks(
        self, monitor_id: str, *, status: CheckStatus | None = None
    ) -> AsyncGenerator[Check, None]:
        """Its checks, newest first."""
        return self._connection.items(Check, _call("GET", monitor_id, "checks", status=status))

    async def monitor_baseline(self, monitor_id: str, *, url: str | None = None) -> Baseline:
        """The text that it watches, and what it ignores. `url` is a page of its site."""
        return await self._connection.get(Baseline, _call("GET", monitor_id, "baseline", url=url))

    def monitor_deliveries(self, monitor_id: str) -> AsyncGenerator[Delivery, None]:
        """The attempts to deliver its webhooks and alerts, oldest first."""
        return self._connection.items(Delivery, _call("GET", monitor_id, "deliveries"))


def _call(method: str, /, *under: str, **fields: Any) -> Call:
    return Call(method, path_of("monitor", *under), fields)

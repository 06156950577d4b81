"""Credits. A charge follows a success, in one step that refuses to overspend.

A hold only keeps work from starting that the balance could not pay for. It is never a charge:
one that a crash leaves behind lapses. Under a receipt, what an earlier try of the same request
paid is used first, since that try's answer may never have arrived.
"""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, Self

from redis import Redis, RedisError

from lacewing.accounts import Spending
from lacewing.problems import Code, Problem
from worker.accounts.payer import Payer, Receipt
from worker.scripts import Script

_HOLD = Script("accounts/lua/hold.lua")
_SETTLE = Script("accounts/lua/settle.lua")
# The pauses of a caller whose last credits are held by work that may yet fail and free them.
_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.5, 0.75, 0)


@dataclass
class Reservation:
    """The credits for one piece of work. Leaving its block without a `charge` costs nothing."""

    client: Redis
    payer: Payer
    receipt: Receipt | None = None
    # What the payer had left when the work began; infinite with no limit.
    balance: float = math.inf
    _hold: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._hold:
            with suppress(RedisError):
                self.charge(0)

    def hold(self, price: int, seconds: float) -> None:
        """Set `price` aside for work of up to `seconds`."""
        hold = f"{price} {token_hex(8)}"
        for pause in _PAUSES:
            answer = self._run(_HOLD, credits=price, hold=hold, seconds=seconds)
            if "balance" not in answer:
                return
            if answer["covered"]:
                self.balance, self._hold = answer["balance"], hold
                return
            if answer["balance"] < price:
                raise out_of_credits(self.payer, price)
            time.sleep(pause)
        raise Problem(
            Code.CREDITS,
            "The account's last credits are held for requests that are still under way.",
            hint="Try again when they have ended: those that fail give their credits back.",
            retry_after=seconds / 10,
            retryable=True,
        )

    def charge(self, credits: int) -> int:
        """Settle the real price, whatever was held. Returns the part that was still to pay."""
        hold, self._hold = self._hold, None
        charged = self._run(_SETTLE, credits=credits, hold=hold or False)
        if charged is False:
            raise out_of_credits(self.payer, credits)
        return int(charged)

    def _run(self, script: Script, **given: Any) -> Any:
        return script(self.client, payer=self.payer, receipt=self.receipt or False, **given)


def balance(client: Redis, payer: Payer, receipt: Receipt | None = None) -> float:
    """Infinite with no limit."""
    left: float = _HOLD(client, payer=payer, receipt=receipt or False).get("balance", math.inf)
    return left


def require(client: Redis, payer: Payer, price: int, receipt: Receipt | None = None) -> None:
    if balance(client, payer, receipt) < price:
        raise out_of_credits(payer, price)


def spending(client: Redis, account: str, month: str) -> list[Spending]:
    """By day, kind of key and route, in that order. `month` is YYYY-MM."""
    usage: Any = client.hgetall(f"lw:account:{account}:usage:{month}")
    rows = []
    for field, credits in sorted(usage.items()):
        if field.startswith(month.encode()):
            day, kind, route = field.decode().split(" ", 2)
            rows.append(Spending(day, kind, route, int(credits)))
    return rows


def out_of_credits(payer: Payer, price: int) -> Problem:
    short = "is used up" if price <= 1 else f"has fewer than the {price} credits that this costs"
    if payer.kind == "test":
        hint = "It renews at midnight UTC. Until then, use a live key."
        return Problem(Code.CREDITS, f"Today's allowance for test keys {short}.", hint=hint)
    hint = "Ask the operator for more, or wait for the 1st (UTC). /v1/usage shows where it went."
    return Problem(Code.CREDITS, f"This month's allowance {short}.", hint=hint)

"""Who is waiting, and what was done for them."""

from dataclasses import dataclass, field
from typing import Any

from worker.accounts.payer import Payer, Receipt


@dataclass
class Trace:
    """One errand as its worker saw it. Its URLs are as given, so they may hold a password."""

    # Seconds by stage, in order.
    stages: dict[str, float] = field(default_factory=dict)
    # Each attempt at each URL: `url`, `seconds`, and `status` or `error`.
    hops: list[dict[str, Any]] = field(default_factory=list)
    credits: int = 0
    # The part of `credits` that an earlier try of the same request paid.
    prepaid: int = 0
    # How its page was had, if it gave one: a page's `strategy`, or "cached".
    strategy: str | None = None
    # Its problem's code, if it failed.
    error: str | None = None


@dataclass(frozen=True)
class Caller:
    payer: Payer
    request_id: str
    scopes: frozenset[str] = frozenset()
    # Empty on a server that needs no key.
    key_id: str = ""
    # Without a budget, no credits need be held for work that is under way.
    has_budget: bool = True
    receipt: Receipt | None = None
    # One for each reply that a worker gave to this request, failures included.
    traces: list[Trace] = field(default_factory=list)

    @property
    def account(self) -> str:
        return self.payer.account

"""Who is waiting, and what was done for them."""

from dataclasses import dataclass, field

from worker.accounts.payer import Payer, Receipt
from worker.calls.call import Trace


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

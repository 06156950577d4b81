"""Who is waiting, and what was done for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from lacewing.problems import Problem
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
    # Each problem met, with the URL that it is about. A stream or a slot fails under status 200.
    failures: dict[Problem, str | None] = field(default_factory=dict)

    @property
    def account(self) -> str:
        return self.payer.account

    def note_failure(self, problem: Problem, url: str | None = None) -> None:
        self.failures.setdefault(problem, url)

    @contextmanager
    def asking_for(self, url: str | None) -> Iterator[None]:
        """Notes the problem that leaves the block, if one does."""
        try:
            yield
        except Problem as problem:
            self.note_failure(problem, url)
            raise

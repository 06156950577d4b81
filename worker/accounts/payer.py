"""Who pays for a piece of work, and what they may have done."""

from dataclasses import dataclass

from lacewing import prices
from lacewing.accounts import KeyKind
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Code, Problem


@dataclass(frozen=True)
class Receipt:
    """One `attempt` at a request that its client may send again. All share the `digest`."""

    digest: str
    attempt: str


@dataclass(frozen=True)
class Payer:
    """Plain JSON, so that work which outlives its request can keep it."""

    account: str
    # The route that usage is booked under.
    route: str = ""
    kind: KeyKind = "live"
    # Whether the key has the `browser` scope, and the `sessions` scope.
    may_render: bool = True
    may_use_sessions: bool = True

    def price_of(self, options: ScrapeOptions) -> int:
        """The least that a page can cost with these options, if this payer may use them."""
        if options.session and not self.may_use_sessions:
            raise Problem(Code.INSUFFICIENT_SCOPE, "`session` needs the scope `sessions`.")
        if not options.always_renders:
            return prices.STATIC_PAGE
        if not self.may_render:
            raise Problem(
                Code.INSUFFICIENT_SCOPE,
                "These options need the browser, and the key lacks the scope `browser`.",
            )
        return prices.RENDERED_PAGE

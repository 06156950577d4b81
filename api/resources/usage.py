"""Where an account's credits went."""

import math
from dataclasses import replace

from api.access import caller
from api.routing import Routes
from api.services import services
from lacewing.accounts import KeyKind, Usage
from lacewing.options.accounts import UsageOptions
from lacewing.times import iso_time
from worker.accounts import consumers, ledger

routes = Routes("usage", "/v1/usage", "Credits.", "read")


@routes.serve("GET", "")
def usage(options: UsageOptions) -> Usage:
    """A month's credits by day and route, and how many remain."""
    client, account = services().backend.redis, caller().account
    month = options.month or iso_time()[:7]
    items, consumer = ledger.spending(client, account, month), consumers.find(client, account)
    return Usage(
        consumer_id=account,
        month=month,
        credits=sum(item.credits for item in items if item.kind == "live"),
        test_credits=sum(item.credits for item in items if item.kind == "test"),
        monthly_credits=consumer.monthly_credits if consumer else None,
        remaining_credits=_remaining("live"),
        remaining_test_credits=_remaining("test"),
        items=items,
    )


def _remaining(kind: KeyKind) -> int | None:
    left = ledger.balance(services().backend.redis, replace(caller().payer, kind=kind))
    return None if left == math.inf else int(left)

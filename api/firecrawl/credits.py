"""An account's credits, as Firecrawl reports a team's."""

from datetime import UTC, datetime
from typing import Any

from api.access import caller
from api.resources.usage import usage
from lacewing.options.accounts import UsageOptions
from lacewing.options.schema import snake_case

# The SDKs need a number.
_NO_LIMIT = 999_999_999
_MONTHS_SHOWN = 12


def credit_usage(*, in_snake_case: bool) -> dict[str, Any]:
    now, (start, end) = usage(UsageOptions()), _month(0)
    left = now.remaining_test_credits if caller().payer.kind == "test" else now.remaining_credits
    names = ("remainingCredits", "planCredits", "billingPeriodStart", "billingPeriodEnd")
    values = (_NO_LIMIT if left is None else left, now.monthly_credits, start, end)
    return dict(zip(map(snake_case, names) if in_snake_case else names, values, strict=True))


def periods() -> list[dict[str, Any]]:
    """The months in which credits were spent, oldest first."""
    months = (_month(ago) for ago in reversed(range(_MONTHS_SHOWN)))
    return [
        {"startDate": start, "endDate": end, "creditsUsed": credits}
        for start, end in months
        if (credits := usage(UsageOptions(month=start[:7])).credits)
    ]


def _month(ago: int) -> tuple[str, str]:
    """Its start, and the next one's."""
    today = datetime.now(UTC)
    number = today.year * 12 + today.month - 1 - ago
    start, end = (f"{n // 12}-{n % 12 + 1:02}-01T00:00:00Z" for n in (number, number + 1))
    return start, end

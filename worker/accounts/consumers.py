"""Accounts, which the API calls consumers, and the limits that the operator sets for them."""

from collections.abc import Mapping
from typing import Any

from redis import Redis

from lacewing.accounts import Consumer
from lacewing.problems import Code, Problem
from lacewing.times import iso_time
from worker.backend import read_hash

# Owns all that is made while the server needs no key, and becomes the operator's first account.
OPERATOR = "operator"


def find(client: Redis, account: str) -> Consumer | None:
    if not (record := account.isalnum() and read_hash(client, _key(account))):
        return None
    rate, credits = record.get("rate_limit_rpm"), record.get("monthly_credits")
    return Consumer(
        id=account,
        email=record.get("email"),
        name=record.get("name"),
        created_at=iso_time(float(record["created"])),
        rate_limit_rpm=int(rate) if rate else None,
        monthly_credits=int(credits) if credits else None,
        daily_test_credits=int(record["daily_test_credits"]),
        suspended="suspended" in record,
    )


def get(client: Redis, account: str) -> Consumer:
    if consumer := find(client, account):
        return consumer
    raise Problem(
        Code.NOT_FOUND,
        f"There is no account {account[:40]!r}.",
        hint="/v1/admin/consumers and `lacewing keys list` show the ids.",
    )


def ids(client: Redis, after: str | None = None, limit: int = -1) -> list[str]:
    found: Any = client.zrangebylex("lw:accounts", f"({after}" if after else "-", "+", 0, limit)
    return [account.decode() for account in found]


def update(client: Redis, account: str, changes: Mapping[str, int | None]) -> Consumer:
    """None takes a limit, or a suspension, away."""
    get(client, account)
    with client.pipeline() as pipeline:
        for field, value in changes.items():
            if value is None:
                pipeline.hdel(_key(account), field)
            else:
                pipeline.hset(_key(account), field, str(value))
        pipeline.execute()
    return get(client, account)


def _key(account: str) -> str:
    return f"lw:account:{account}"

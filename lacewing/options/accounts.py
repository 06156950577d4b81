"""The options of sign-up, keys, usage, the request log and the admin routes."""

import re
from dataclasses import dataclass

from lacewing.accounts import KeyKind, Scope
from lacewing.options.declare import Options, option, required
from lacewing.times import parse_time

UNSET = -1
_LIMIT = {"least": UNSET, "most": 10**12, "null_means": UNSET}


def _check_email(text: str) -> str:
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", text.strip()):
        raise ValueError("must be an address such as name@example.com")
    return text.strip()


@dataclass(frozen=True, kw_only=True)
class Profile(Options):
    email: str = required("Whose account it is. No mail is sent.", most=254, clean=_check_email)
    name: str | None = option(None, "The person or team.", most=200)


@dataclass(frozen=True, kw_only=True)
class KeyOptions(Options):
    label: str | None = option(None, "What the key is for.", most=200)
    kind: KeyKind | None = option(None, "A test key spends a daily allowance, not live credits.")
    scopes: list[Scope] | None = option(None, "What the key may do.", least=1, most=20)


@dataclass(frozen=True, kw_only=True)
class RevokeOptions(Options):
    stop_work: bool = option(False, "Also cancel the key's jobs and pause its monitors.")


def _check_month(month: str) -> str:
    if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month.strip()):
        raise ValueError("must be a year and a month, such as 2027-01")
    return month.strip()


@dataclass(frozen=True, kw_only=True)
class UsageOptions(Options):
    month: str | None = option(None, "YYYY-MM; by default this month in UTC.", clean=_check_month)


def _check_time(text: str) -> str:
    parse_time(text)
    return text


@dataclass(frozen=True, kw_only=True)
class RequestFilter(Options):
    all_projects: bool = option(False, "List the requests of every key of the account.")
    key_id: str | None = option(None, "List those of this key of the account.")
    status: int | None = option(None, "Only this HTTP status.", least=100, most=599)
    failed: bool | None = option(None, "Only those with, or without, a failure.")
    hide_reads: bool = option(False, "Leave out GETs that worked and fetched no page.")
    code: str | None = option(None, "Only failures whose code contains this.", clean=str.upper)
    method: str | None = option(None, "Only this method.", clean=str.upper)
    route: str | None = option(None, "Only paths that begin so, such as /v1/crawl.")
    url: str | None = option(None, "Only those for a URL that contains this, in any case.")
    since: str | None = option(None, "From this time, or this long ago.", clean=_check_time)
    until: str | None = option(None, "Before this time, or this long ago.", clean=_check_time)


@dataclass(frozen=True, kw_only=True)
class ConsumerChanges(Options):
    rate_limit_rpm: int | None = option(
        None,
        "Calls a minute for each key; 0 is no limit, and null or -1 the server's default.",
        synonyms=["rate", "rate_limit", "rpm"],
        **_LIMIT,
    )
    monthly_credits: int | None = option(
        None, "Credits for each month in UTC; null or -1 is no limit.", **_LIMIT
    )
    daily_test_credits: int | None = option(
        None, "Credits a day for all its test keys; 100 at first.", least=0, most=10**12
    )
    suspended: bool | None = option(None, "Refuse its keys, and stop its jobs and monitors.")

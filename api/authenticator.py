"""Checks keys and the admin secret, and limits how often keys and addresses may call."""

from dataclasses import dataclass
from hmac import compare_digest
from typing import Any

from redis import Redis

from api.settings import AccountSettings
from lacewing.accounts import SCOPES, KeyKind
from lacewing.problems import Code, Problem
from worker.accounts import keys
from worker.accounts.consumers import OPERATOR
from worker.scripts import Script

_ADMIT = Script("accounts/lua/admit.lua")
_COUNT = Script("accounts/lua/count.lua")
# A secret this long is taken to be beyond guessing. It works even from an address that has sent
# too many wrong ones, so that one bad client cannot lock out all who share its address.
_UNGUESSABLE_LENGTH = 24


@dataclass(frozen=True)
class Rate:
    """A limit's window, after a call was counted in it or refused."""

    limit: int
    remaining: int
    resets_in: float
    refused: bool

    def check(self, calls: int = 1) -> None:
        if not self.refused:
            return
        detail = f"This key may make {self.limit} calls a minute, and has {self.remaining} left."
        if calls > 1:
            detail += f" This request counts as {calls}, one for each entry."
        can_fit = calls <= self.limit
        hint = None if can_fit else f"Send at most {self.limit} entries in one request."
        raise Problem(Code.RATE, detail, hint=hint, retry_after=self.resets_in, retryable=can_fit)


@dataclass(frozen=True)
class Admission:
    key_id: str
    account: str
    kind: KeyKind
    scopes: frozenset[str]
    # Whether its credits can run out.
    has_budget: bool
    # None for a key with no limit.
    rate: Rate | None


class Authenticator:
    """No key or account is cached, so a change to one holds at once in every process."""

    def __init__(self, client: Redis, settings: AccountSettings) -> None:
        self._client = client
        self.settings = settings
        self._configured = frozenset(map(keys.digest_of, settings.api_keys))
        self._has_credentials = bool(settings.api_keys or settings.admin_secret)

    def has_credentials(self) -> bool:
        """Whether there is, or ever was, a key or secret that could open the server."""
        if not self._has_credentials and keys.were_issued(self._client):
            self._has_credentials = True
        return self._has_credentials

    def adopt_configured_keys(self) -> None:
        keys.adopt(self._client, self.settings.api_keys)

    def admit(self, key: str, address: str, calls: int) -> Admission:
        digest = keys.digest_of(key)
        answer = self._ask(
            key,
            address,
            digest=digest,
            is_configured=digest in self._configured,
            rpm=self.settings.rate_limit_rpm,
            calls=calls,
        )
        match answer.get("refused"):
            case "unadopted":
                self.adopt_configured_keys()
                return self.admit(key, address, calls)
            case "unknown":
                raise Problem(Code.INVALID_KEY, "This server does not know that API key.")
            case "revoked":
                hint = "Use another key. The operator can make one with `lacewing keys create`."
                raise Problem(Code.INVALID_KEY, "That API key has been revoked.", hint=hint)
            case "suspended":
                raise Problem(Code.FORBIDDEN, "The account is suspended.", hint="Ask the operator.")
        rate = Rate(**answer["rate"]) if "rate" in answer else None
        scopes = frozenset(answer["scopes"].split())
        return Admission(
            answer["id"], answer["account"], answer["kind"], scopes, answer["has_budget"], rate
        )

    def admit_without_key(self, calls: int) -> Admission:
        """On a server that needs none, all callers count as one key of the operator's."""
        rpm = self.settings.rate_limit_rpm
        rate = self._count("key:", rpm, 60, calls) if rpm else None
        return Admission("", OPERATOR, "live", frozenset(SCOPES), has_budget=False, rate=rate)

    def admit_admin(self, secret: str, address: str) -> None:
        expected = self.settings.admin_secret
        if not expected:
            hint = "The operator sets LACEWING_ADMIN_SECRET, or uses `lacewing keys`."
            raise Problem(Code.FORBIDDEN, "This server has no admin secret.", hint=hint)
        is_right = compare_digest(keys.digest_of(secret), keys.digest_of(expected))
        if not secret or self._ask(secret, address, is_right=is_right):
            hint = "Send the value of LACEWING_ADMIN_SECRET in X-Admin-Secret."
            raise Problem(Code.FORBIDDEN, "The admin secret is missing or wrong.", hint=hint)

    def recount(self, key_id: str, rate: Rate, calls: int) -> Rate:
        """Count a request as `calls`, in place of the one that it was admitted for."""
        return self._count(f"key:{key_id}", rate.limit, 60, calls, counted=1)

    def count_sign_up(self, address: str) -> None:
        most = self.settings.signups_per_hour
        if (rate := self._count(f"signup:{address}", most, 3600)).refused:
            detail = f"One address may sign up {most} times an hour."
            raise Problem(Code.RATE, detail, retry_after=rate.resets_in)

    def _count(self, name: str, limit: int, seconds: int, calls: int = 1, counted: int = 0) -> Rate:
        window = {"name": name, "limit": limit, "seconds": seconds}
        return Rate(**_COUNT(self._client, calls=calls, counted=counted, **window))

    def _ask(self, secret: str, address: str, **question: Any) -> dict[str, Any]:
        answer: dict[str, Any] = _ADMIT(
            self._client,
            address=address,
            max_failures=self.settings.failed_keys_per_minute,
            is_guessable=len(secret) < _UNGUESSABLE_LENGTH,
            **question,
        )
        if answer.get("refused") == "locked":
            raise Problem(
                Code.RATE,
                "Too many wrong keys or secrets have come from this address.",
                hint="Check the key, and wait for Retry-After seconds.",
                retry_after=answer["rate"]["resets_in"],
            )
        return answer

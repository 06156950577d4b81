"""Whether an outside Redis can do what we need. One that only answers a ping may do none of it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast

import redis
from redis.exceptions import NoPermissionError, OutOfMemoryError, ReadOnlyError

from cli import terminal
from lacewing.problems import Code, Problem

OLDEST_VERSION = (6, 2)
_UPGRADE = "Use Redis 6.2 or later, or Valkey."
_ONE_PRIMARY = "Give the address of a single primary, with `cluster-enabled no`."
_GRANT = "Grant it with `ACL SETUSER NAME ~lw:* ~rq:* &lw:* +@all -@admin`."


def check_server(client: redis.Redis) -> None:
    try:
        check_info(cast(Mapping[str, Any], client.info()))
    except NoPermissionError:
        raise _refusal("does not let this user run INFO", _GRANT) from None
    except redis.ResponseError as error:
        # This is the answer to a URL with a database other than 0.
        if "cluster mode" in str(error):
            raise _refusal("is in cluster mode", _ONE_PRIMARY) from None
        raise
    for right, probe in _probes(client).items():
        try:
            # A full Redis must still let its jobs be purged.
            with suppress(OutOfMemoryError):
                probe()
        except ReadOnlyError:
            raise _refusal("is read-only", _ONE_PRIMARY) from None
        except redis.ResponseError as error:
            raise _refusal(f"does not let this user {right} ({error})", _GRANT) from None


def check_info(info: Mapping[str, Any]) -> None:
    version = str(info.get("redis_version", ""))
    if version and tuple(map(int, version.split(".")[:2])) < OLDEST_VERSION:
        raise _refusal(f"is version {version}", _UPGRADE)
    mode = info.get("redis_mode") or info.get("server_mode") or "standalone"
    if mode != "standalone":
        raise _refusal(f"is in {mode} mode", _ONE_PRIMARY)
    if info.get("role") == "slave":
        raise _refusal("is a replica", _ONE_PRIMARY)
    policy = info.get("maxmemory_policy", "noeviction")
    cure = "Set `maxmemory-policy noeviction` in its configuration."
    if policy.startswith("allkeys"):
        raise _refusal(f"has `maxmemory-policy {policy}`, so it would drop jobs when full", cure)
    # Many providers start with this, and it leaves jobs alone, which have no expiry.
    if policy != "noeviction":
        terminal.say(f"With `maxmemory-policy {policy}`, a full Redis may drop sessions. {cure}")


def _probes(client: redis.Redis) -> dict[str, Callable[[], object]]:
    def subscribe() -> None:
        with client.pubsub() as subscription:
            subscription.subscribe("lw:inbox:check")
            subscription.get_message(timeout=5)

    return {
        "write our keys": lambda: [client.set(key, "", px=1) for key in ("lw:check", "rq:check")],
        "run scripts": lambda: client.eval("return redis.call('TIME')", 0),
        "run transactions": lambda: client.transaction(lambda _: None, "lw:check"),
        "publish to our channels": lambda: client.publish("lw:inbox:check", ""),
        "subscribe to our channels": subscribe,
    }


def _refusal(cause: str, cure: str) -> Problem:
    return Problem(Code.NOT_CONFIGURED, f"The Redis in LACEWING_REDIS_URL {cause}.", hint=cure)

"""Create, list and revoke a server's API keys.

It works on the server's Redis, so it needs no key itself: run it where the server runs.
"""

from argparse import Namespace
from dataclasses import dataclass

from redis import Redis, RedisError

from cli import terminal
from cli.flags import Parser, options_from
from cli.serving.data_folder import data_folder
from cli.serving.redis_server import shared_url
from lacewing.accounts import SCOPES, Key
from lacewing.options.accounts import KeyOptions, Profile, RevokeOptions
from lacewing.options.declare import Options, option
from lacewing.options.schema import load
from lacewing.problems import Code, Problem, invalid
from worker.accounts import consumers, key_work, keys
from worker.backend import Backend
from worker.settings import JobSettings, StorageSettings


@dataclass(frozen=True, kw_only=True)
class Where(Options):
    data_dir: str | None = option(
        None, "The server's data folder. Default: LACEWING_DATA_DIR, or ./lacewing-data."
    )
    json: bool = option(False, "Print JSON, a line for each key.")


@dataclass(frozen=True, kw_only=True)
class ListOptions(Where):
    account: str | None = option(None, "Only this account's keys.")


@dataclass(frozen=True, kw_only=True)
class Revocation(RevokeOptions, Where):
    pass


@dataclass(frozen=True, kw_only=True)
class CreateOptions(KeyOptions, Where):
    account: str | None = option(None, "The account's id. Default: the operator's own.")
    email: str | None = option(None, "Make a new account for this address.")
    name: str | None = option(None, "The new account's name.")

    def __post_init__(self) -> None:
        if self.account and self.email:
            raise invalid("`email` makes a new account, so `account` cannot apply.")
        if self.name and not self.email:
            raise invalid("`name` is for a new account, which needs `email`.")


def configure(parser: Parser) -> None:
    actions = parser.add_subparsers(required=True, metavar="create|list|revoke")
    for name, act, kind in (
        ("create", _create, CreateOptions),
        ("list", _list, ListOptions),
        ("revoke", _revoke, Revocation),
    ):
        action = actions.add_parser(name, help=act.__doc__, description=act.__doc__)
        action.add_options(kind)
        action.set_defaults(act=act, kind=kind)
        if act is _revoke:
            action.add_argument("key", help="The key's id, or the key itself.")


def run(arguments: Namespace) -> int:
    options = options_from(arguments, arguments.kind)
    try:
        storage = StorageSettings(redis_url=shared_url(data_folder(options.data_dir)))
        backend = Backend.open(storage, JobSettings())
        with backend.redis:
            arguments.act(backend, options, arguments)
    except RedisError as error:
        raise Problem(Code.UNAVAILABLE, f"The server's Redis failed: {error}") from None
    return 0


def _create(backend: Backend, options: CreateOptions, _: Namespace) -> None:
    """Make a key and print it, once. From then on the server needs a key."""
    client = backend.redis
    if options.email:
        profile = load(Profile, {"email": options.email, "name": options.name})
        key = keys.sign_up(client, vars(profile), options)
    else:
        account = consumers.get(client, options.account).id if options.account else None
        key = keys.issue(client, account or consumers.OPERATOR, options)
    if options.json:
        terminal.write_json(key)
    else:
        terminal.say(f"Made key {key.id} for the account {key.consumer_id}. It is shown only now:")
        terminal.write(key.api_key)
        if not any("keys" in own.scopes for own in keys.of_account(client, consumers.OPERATOR)):
            terminal.say("The server now needs a key. `lacewing keys create` makes your own.")


def _list(backend: Backend, options: ListOptions, _: Namespace) -> None:
    """List the keys that have not been revoked."""
    client = backend.redis
    found = _keys_of(client, [options.account] if options.account else consumers.ids(client))
    if not found:
        terminal.say("There are no keys. `lacewing keys create` makes one.")
    elif options.json:
        for key in found:
            terminal.write_json(key)
    else:
        head = ["ID", "ACCOUNT", "EMAIL", "KEY", "SCOPES", "LAST USED", "LABEL"]
        terminal.write_table([head, *(_row(client, key) for key in found)])


def _revoke(backend: Backend, options: Revocation, arguments: Namespace) -> None:
    """Revoke a key, from the next request on. Revoking the last one does not open the server."""
    client, given = backend.redis, arguments.key.strip()
    wanted = keys.id_of(client, given) or given.upper()
    key = next((key for key in _keys_of(client, consumers.ids(client)) if key.id == wanted), None)
    if not key:
        hint = "`lacewing keys list` shows the ids."
        raise Problem(Code.NOT_FOUND, "There is no such key, or it is already revoked.", hint=hint)
    work = key_work.revoke(backend, key, stop_work=options.stop_work)
    if options.json:
        terminal.write_json(work)
        return
    terminal.say(f"Revoked key {key.id} of the account {key.consumer_id}.")
    for name, ids in (("jobs", work.jobs), ("monitors", work.monitors)):
        if ids:
            terminal.say(f"These {name} that it started go on: {', '.join(ids)}")


def _keys_of(client: Redis, accounts: list[str]) -> list[Key]:
    known = (consumers.get(client, account).id for account in accounts)
    return [key for account in known for key in keys.of_account(client, account)]


def _row(client: Redis, key: Key) -> list[str]:
    return [
        key.id,
        key.consumer_id,
        consumers.get(client, key.consumer_id).email or "-",
        f"{key.prefix}..." if key.prefix else "-",
        "all" if len(key.scopes) == len(SCOPES) else ",".join(key.scopes),
        key.last_used_at or "never",
        " ".join((key.label or "-").split()),
    ]

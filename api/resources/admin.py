"""The operator's view of the accounts."""

from redis import Redis

from api.access import ADMIN
from api.answers import Listing, Paging, bad_cursor, page_of
from api.routing import Routes
from api.services import services
from lacewing.accounts import Consumer
from lacewing.options.accounts import UNSET, ConsumerChanges
from worker.accounts import consumers

routes = Routes(
    "admin", "/v1/admin/consumers", "Accounts and their limits, for the operator.", ADMIN
)


@routes.serve("GET", "")
def list_consumers(paging: Paging) -> Listing[Consumer]:
    """Every account."""
    if paging.cursor and not paging.cursor.isalnum():
        raise bad_cursor()
    client = _with_every_account()
    found = consumers.ids(client, paging.cursor, paging.limit + 1)
    return page_of(((account, consumers.get(client, account)) for account in found), paging)


@routes.serve("GET", "/<consumer_id>")
def show_consumer(consumer_id: str) -> Consumer:
    """An account and its limits."""
    return consumers.get(_with_every_account(), consumer_id)


@routes.serve("PATCH", "/<consumer_id>")
def change_consumer(changes: ConsumerChanges, consumer_id: str) -> Consumer:
    """Change the limits that you name, from the account's next request on."""
    given = {
        name: None if value == UNSET or value is False else int(value)
        for name, value in vars(changes).items()
        if value is not None
    }
    return consumers.update(_with_every_account(), consumer_id, given)


def _with_every_account() -> Redis:
    services().authenticator.adopt_configured_keys()
    return services().backend.redis

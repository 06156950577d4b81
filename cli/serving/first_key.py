"""The key that protects a server which was asked to listen beyond loopback without one."""

from redis import Redis

from api.authenticator import Authenticator
from cli import terminal
from lacewing.options.accounts import KeyOptions
from worker.accounts import keys
from worker.accounts.consumers import OPERATOR
from worker.accounts.settings import AccountSettings


def prepare_keys(redis_url: str, *, exposed: bool) -> None:
    """Give configured keys their accounts. An `exposed` server that never had a key gets one."""
    with Redis.from_url(redis_url) as client:
        authenticator = Authenticator(client, AccountSettings.from_environment())
        authenticator.adopt_configured_keys()
        if exposed and not authenticator.has_credentials():
            key = keys.issue(client, OPERATOR, KeyOptions(label="first key"))
            terminal.say(
                "Other machines can reach this server, so it needs a key. It is shown once:"
            )
            terminal.write(f"API key: {key.api_key}")

"""Run the API and its workers, with a private Redis unless LACEWING_REDIS_URL is set."""

import os
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from socket import socket

from redis import Redis

from api.authenticator import Authenticator
from api.settings import AccountSettings, ApiSettings
from cli import terminal
from cli.flags import Parser, options_from
from cli.serving import api_server, redis_server
from cli.serving.data_folder import claim, data_folder
from cli.serving.supervisor import Supervisor
from cli.serving.workers import WorkerOptions, allow_networks, check_settings, worker_targets
from lacewing.loopback import is_loopback
from lacewing.options.accounts import KeyOptions
from lacewing.options.declare import option
from worker.accounts import keys
from worker.accounts.consumers import OPERATOR

_MOST_API_PROCESSES = 4


@dataclass(frozen=True, kw_only=True)
class ServeOptions(WorkerOptions):
    host: str = option("127.0.0.1", "The address to listen on. Beyond loopback, a key is needed.")
    port: int = option(8000, "The port to listen on; 0 picks a free one.", least=0, most=65535)


def configure(parser: Parser) -> None:
    parser.add_options(ServeOptions, "server")


def run(arguments: Namespace) -> int:
    options = options_from(arguments, ServeOptions)
    folder = data_folder(options.data_dir)
    with ExitStack() as cleanup:
        lock = cleanup.enter_context(claim(folder))
        # A Python process uses one core, so the API gets one for each worker that it feeds.
        api_count = min(options.worker_count, _MOST_API_PROCESSES) or 1
        listeners = api_server.listen(options.host.strip("[]"), options.port, api_count)
        listener, *_ = map(cleanup.enter_context, listeners)
        _configure_children(options, folder, listener)
        supervisor = Supervisor(held=[lock])
        if outside := os.environ.get("LACEWING_REDIS_URL"):
            redis_server.check_outside(outside)
            cleanup.enter_context(supervisor).wait_until(partial(redis_server.is_up, outside))
        else:
            private = cleanup.enter_context(closing(redis_server.PrivateRedis(folder)))
            private.start(cleanup.enter_context(supervisor))
            os.environ["LACEWING_REDIS_URL"] = private.url
        redis_server.check_data(os.environ["LACEWING_REDIS_URL"])
        _start_api_and_workers(supervisor, listeners, options.worker_count)
        # Only after a start that succeeded, so that no error can bury a new key.
        exposed = not is_loopback(listener.getsockname()[0])
        prepare_keys(os.environ["LACEWING_REDIS_URL"], exposed=exposed)
        terminal.write(f"Lacewing is ready at http://{api_server.local_address(listener)}")
        supervisor.watch()
    terminal.say("Stopped.")
    return 0


def _configure_children(options: ServeOptions, folder: Path, listener: socket) -> None:
    allow_networks(options.allow_network)
    os.environ["LACEWING_DATA_DIR"] = str(folder)
    os.environ["LACEWING_LISTEN_HOST"] = listener.getsockname()[0]
    if not os.environ.get("LACEWING_STORE_URL"):
        (folder / "store").mkdir(mode=0o700, exist_ok=True)
        os.environ["LACEWING_STORE_URL"] = (folder / "store").as_uri()


def _start_api_and_workers(
    supervisor: Supervisor, listeners: list[socket], worker_count: int
) -> None:
    api_server.load_app()
    workers = worker_targets(worker_count)
    check_settings()
    threads = ApiSettings.from_environment().api_threads
    apis: dict[str, Callable[[], object]] = {
        f"api-{number}" if number > 1 else "api": partial(api_server.serve_api, listener, threads)
        for number, listener in enumerate(listeners, 1)
    }
    supervisor.start(workers)
    # Last to start is first to stop, so that the requests under way still have their workers.
    supervisor.start(apis)
    health = partial(api_server.health, listeners[0])
    supervisor.wait_until(lambda: health().get("workers", -1) >= min(worker_count, 1))
    # Scrapes work without it, and it may only be starting too.
    if health().get("store") is False:
        terminal.say("The store in LACEWING_STORE_URL cannot be reached. Jobs fail until it can.")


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

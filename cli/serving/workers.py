"""What `serve` and `worker` share: their options, their worker processes and the checks before."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from cli.cores import usable_cores
from cli.serving.supervisor import Watchdog
from lacewing.options.declare import Options, option
from lacewing.settings import Settings, check_networks


@dataclass(frozen=True, kw_only=True)
class WorkerOptions(Options):
    workers: int | None = option(
        None, "How many worker processes. Default: one per core.", least=0, most=256
    )
    data_dir: str | None = option(
        None, "The server's data folder. Default: LACEWING_DATA_DIR, or ./lacewing-data."
    )
    allow_network: list[str] = option(
        [],
        "Private networks that may be fetched, such as 10.0.0.0/8.",
        synonyms=["allow_networks"],
        clean=check_networks,
    )

    @property
    def worker_count(self) -> int:
        return usable_cores() if self.workers is None else self.workers


def allow_networks(networks: list[str]) -> None:
    """Add to the networks that the environment allows, for us and for our children."""
    allowed = [os.environ.get("LACEWING_ALLOW_NETWORKS", ""), *networks]
    os.environ["LACEWING_ALLOW_NETWORKS"] = ",".join(filter(None, allowed))


def worker_targets(count: int) -> dict[str, Callable[[], object]]:
    """Also loads the worker's code here, once, for forked children to share."""
    if not count:
        return {}
    from worker.process import main, preload

    preload()
    return {f"worker-{number}": Watchdog(main) for number in range(1, count + 1)}


def check_settings(group: type[Settings] = Settings) -> None:
    """Check every group of settings that is loaded, so that no child has to fail on one."""
    for kind in group.__subclasses__():
        kind.from_environment()
        check_settings(kind)

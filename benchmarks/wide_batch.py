"""Time a batch of 2,000 pages from 250 slow loopback hosts, at default host limits.

    python -m benchmarks.wide_batch [FOLDER] --peers-venv ../peers

FOLDER holds saved pages, as .html or .html.gz. Without it, they are Django's documentation.
Nothing is rendered: the peers have no browser, and saved pages name scripts on real hosts.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from benchmarks.contenders import Job, argument_parser, compare
from benchmarks.debian_sites import debian_folder
from benchmarks.load import spare_port
from tests.harness.stack import OPEN_TO_TEST_SITES
from tests.harness.waiting import wait_until

PEERS = ["crawlberg", "scrapy_trafilatura"]
SETTINGS = dict.fromkeys(OPEN_TO_TEST_SITES) | {"LACEWING_ALLOW_NETWORKS": "127.0.1.0/24"}


@contextmanager
def slow_web(given: Path | None) -> Iterator[Path]:
    """The file that lists its URLs. With no folder given, the pages are Django's documentation."""
    pages = nullcontext(given) if given else debian_folder("django")
    with pages as folder, tempfile.TemporaryDirectory() as home:
        listing = Path(home, "urls.txt")
        command = [sys.executable, "-m", "benchmarks.slow_web", folder, str(spare_port()), listing]
        with subprocess.Popen(command) as server:
            try:
                wait_until(lambda: server.poll() or (listing.exists() and listing.read_text()))
                if server.returncode:
                    sys.exit(server.returncode)
                yield listing
            finally:
                server.terminate()


def batch_of(listing: Path) -> Job:
    return Job(
        kind="batch",
        body={"urls": listing.read_text().split(), "mode": "static"},
        arguments=[listing, "--mode", "static"],
        peer_arguments=[listing],
        settings=SETTINGS,
    )


def main() -> None:
    parser = argument_parser(__doc__, PEERS)
    parser.add_argument("folder", nargs="?", type=Path)
    given = parser.parse_args()
    with slow_web(given.folder) as listing:
        compare(batch_of(listing), given)


if __name__ == "__main__":
    main()

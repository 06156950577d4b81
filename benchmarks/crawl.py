"""Time a crawl through the API and by `lacewing crawl`, beside the peers, with host limits lifted.

python -m benchmarks.crawl --peers-venv ../peers
"""

import argparse
from contextlib import nullcontext
from urllib.parse import urlsplit

from benchmarks.contenders import Job, argument_parser, compare
from benchmarks.debian_sites import SITES, debian_site
from tests.harness.stack import OPEN_TO_TEST_SITES

PEERS = ["crawlberg", "crawlee", "crawl4ai", "scrapy_trafilatura"]
# As many requests at once as the peers make.
SETTINGS = OPEN_TO_TEST_SITES | {"LACEWING_HOST_CONCURRENCY": "16"}


def crawl_of(url: str, limit: int, mode: str) -> Job:
    return Job(
        kind="crawl",
        body={"url": url, "limit": limit, "mode": mode},
        arguments=[url, "--limit", limit, "--mode", mode],
        peer_arguments=[url, limit],
        settings=SETTINGS,
    )


def _site(given: str) -> str:
    if given in SITES or urlsplit(given).hostname == "127.0.0.1":
        return given
    raise argparse.ArgumentTypeError("with host limits lifted, only 127.0.0.1 may be crawled")


def main() -> None:
    parser = argument_parser(__doc__, PEERS)
    about = f"any of {', '.join(SITES)} (the default is all), or a URL on 127.0.0.1"
    parser.add_argument("sites", nargs="*", type=_site, default=list(SITES), help=about)
    parser.add_argument("--limit", type=int, default=100_000)
    parser.add_argument("--mode", default="smart", help="static uses no browser, like the peers")
    given = parser.parse_args()
    for site in given.sites:
        print(f"\n{site}\n", flush=True)
        with debian_site(site) if site in SITES else nullcontext(site) as url:
            compare(crawl_of(url, given.limit, given.mode), given)


if __name__ == "__main__":
    main()

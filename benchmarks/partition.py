"""Three workers share a wide batch over a network that fails, and must give each page once.

    python -m benchmarks.partition

It needs Linux, root, iproute2 and SeaweedFS. Each worker has a network namespace, joined by a veth
pair to a fourth that holds Redis, S3, the API and the sites. None has a route to anywhere else.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import redis

from lacewing.options.jobs import MAX_BATCH_URLS
from tests.harness import jobs
from tests.harness.s3 import LOCATION, seaweedfs
from tests.harness.site import Reply, Site, article
from tests.harness.stack import Stack, Supervised

REDIS, S3, SITES = "127.0.2.1", "127.0.2.2", "127.0.1.0/24"
WORKERS = {f"worker{number}": f"127.0.10.{number}" for number in (1, 2, 3)}
MOST_HOSTS = 25
# Who loses what, one after another.
PARTITIONS = [
    ("worker1", "everything", [REDIS, S3, SITES]),
    ("worker2", "Redis", [REDIS]),
    ("worker3", "the store", [S3]),
    ("worker1", "the sites", [SITES]),
]


def shell(*lines):
    subprocess.run(["sh", "-ec", "\n".join(lines)], check=True)


def make_network():
    shell(
        "mkdir -p /run/netns; mount -t tmpfs none /run/netns",
        "ip link set lo up; ip addr del 127.0.0.1/8 dev lo; ip addr add 127.0.0.1/22 dev lo",
    )
    route_loopback = "sh -c 'echo 1 > /proc/sys/net/ipv4/conf/{}/route_localnet'".format
    for name, address in WORKERS.items():
        shell(
            f"ip netns add {name}; ip link add {name} type veth peer name eth0 netns {name}",
            route_loopback(name),
            f"ip link set {name} up; ip route add {address} dev {name}",
            f"ip netns exec {name} {route_loopback('eth0')}",
            f"ip -n {name} addr add {address}/32 dev eth0 scope global",
            f"ip -n {name} link set eth0 up; ip -n {name} route add 127.0.0.0/22 dev eth0",
        )


@contextmanager
def cut(worker, services):
    """Their packets to the worker vanish, as they do when a switch fails."""
    rules = [f"from {service} to {WORKERS[worker]} blackhole" for service in services]
    shell(*(f"ip rule add {rule}" for rule in rules))
    yield
    shell(*(f"ip rule del {rule}" for rule in rules))


def start_servers(cleanup, folder):
    cleanup.enter_context(seaweedfs(folder, S3))
    settings = {
        "LACEWING_REDIS_URL": f"redis://{REDIS}",
        "LACEWING_STORE_URL": LOCATION,
        "LACEWING_ALLOW_NETWORKS": SITES,
    }
    command = ["redis-server", "--bind", REDIS, "--protected-mode", "no", "--appendonly", "yes"]
    server = cleanup.enter_context(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL))
    cleanup.callback(server.terminate)
    defaults = dict.fromkeys(["LACEWING_HOST_RPS", "LACEWING_HOST_CONCURRENCY"])
    stack = Stack(settings | defaults | {"LACEWING_MAX_OUTAGE": None}, workers=0)
    cleanup.enter_context(closing(stack))
    for name in WORKERS:
        under = ["ip", "netns", "exec", name]
        worker = Supervised(["worker", "--workers", 1], settings, folder / f"{name}.log", under)
        cleanup.callback(worker.stop)
        worker.wait_for("Workers are running")
    return stack


def run(stack, sites, pages, seconds):
    urls = [site.url(f"/{number}") for site in sites for number in range(pages)]
    client = redis.Redis(REDIS)
    started, before = time.monotonic(), client.info()
    job_id = jobs.start(stack, "batch", urls=urls)

    def watch(label):
        since, done = time.monotonic(), jobs.status(stack, job_id)["completed"]
        time.sleep(seconds)
        asked = Counter(hit.client for site in sites for hit in site.hits if hit.at > since)
        shares = ", ".join(str(asked[address]) for address in WORKERS.values())
        done = jobs.status(stack, job_id)["completed"] - done
        print(f"{label}: {done} pages done; the workers asked for {shares}", flush=True)

    for worker, what, services in PARTITIONS:
        watch("All is well")
        with cut(worker, services):
            watch(f"{worker} loses {what}")
    job = jobs.finished(stack, job_id, timeout=600)
    after, lines = client.info(), jobs.results(stack, job_id)
    cpu = sum(after[name] - before[name] for name in ("used_cpu_user", "used_cpu_sys"))
    failed = Counter(line["error"]["code"] for line in lines if line.get("error"))
    print(
        f"{job['status']} after {time.monotonic() - started:.0f} s, with {len(lines)} lines for"
        f" {len(urls)} URLs and {sum(len(site.paths()) for site in sites)} requests;"
        f" failed: {dict(failed)}; Redis took {cpu / len(urls) * 1000:.2f} ms of CPU a page"
    )
    return not failed and sorted(line["url"] for line in lines) == sorted(urls)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20, help="of each partition")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    # At 4 requests a second, a host's pages outlast the partitions.
    pages = 4 * 2 * len(PARTITIONS) * arguments.seconds
    hosts = min(MAX_BATCH_URLS // pages, MOST_HOSTS)
    if not hosts:
        parser.error("a batch cannot last that long; give fewer --seconds")
    if not arguments.isolated:
        os.execvp("unshare", ["unshare", "--net", "--mount", *sys.orig_argv, "--isolated"])
    make_network()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        sites = [Site(f"127.0.1.{number + 1}") for number in range(hosts)]
        for site in sites:
            site["*"] = lambda hit: Reply(article(f"{hit.headers['Host']}{hit.path}"), delay=0.3)
        is_whole = run(start_servers(cleanup, folder), sites, pages, arguments.seconds)
        if not is_whole:
            print(*(log.read_text()[-3000:] for log in folder.glob("worker*.log")), sep="\n")
    sys.exit(not is_whole)


if __name__ == "__main__":
    main()

"""`serve` on a real Redis in each mode."""

import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress

import pytest
import redis

from cli.serving.redis_checks import check_info
from cli.serving.redis_server import check_outside
from lacewing.problems import Problem
from tests.harness import jobs
from tests.harness.programs import free_ports
from tests.harness.site import article
from tests.harness.stack import LACEWING, environment
from tests.harness.waiting import wait_until


@pytest.fixture
def start_redis(tmp_path):
    """Takes lines of configuration, and returns the URL of a user with the rights of `acl`."""
    with ExitStack() as cleanup:

        def start(*lines, acl="~* &* +@all", flags=()):
            port, bus = free_ports(2)
            user = f"user ours on >secret resetchannels {acl}"
            lines = [f"port {port}", "bind 127.0.0.1", 'save ""', user, *lines]
            file = tmp_path / f"{port}.conf"
            file.write_text("\n".join(lines).format(bus=bus))
            command = [shutil.which("redis-server") or "valkey-server", file, *flags]
            server = cleanup.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)
            )
            cleanup.callback(server.kill)

            def is_up():
                assert server.poll() is None
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    return True

            wait_until(is_up)
            return f"redis://ours:secret@127.0.0.1:{port}"

        yield start


def refusal(url):
    with pytest.raises(Problem) as caught:
        check_outside(url)
    return f"{caught.value.detail} {caught.value.hint}"


@pytest.mark.parametrize("database", ["/0", "/1"])
def test_a_cluster_is_refused(start_redis, database):
    url = start_redis("cluster-enabled yes", "cluster-port {bus}")
    assert "cluster-enabled no" in refusal(url + database)


def test_a_replica_and_a_sentinel_are_refused(start_redis):
    primary = start_redis().rpartition(":")[2]
    assert "is a replica" in refusal(start_redis(f"replicaof 127.0.0.1 {primary}"))
    assert "sentinel mode" in refusal(start_redis(flags=["--sentinel"]))


@pytest.mark.parametrize(
    ("acl", "said"),
    [
        ("~* +@all", "publish"),
        ("~* &* +@all -subscribe", "subscribe"),
        ("~lw:* &* +@all", "write our keys"),
        ("~* &* +@all -@scripting", "scripts"),
        ("~* &* +@all -@transaction", "transactions"),
        ("~* &* +@all -@dangerous", "INFO"),
    ],
)
def test_a_user_who_lacks_a_right_is_refused(start_redis, acl, said):
    problem = refusal(start_redis(acl=acl))
    assert said in problem and "ACL SETUSER" in problem and "secret" not in problem


def test_the_rights_that_a_refusal_names_are_enough(start_redis, make_stack, site):
    acl = refusal(start_redis(acl="~* +@all")).partition("NAME ")[2].partition("`")[0]
    url = start_redis(acl=acl)
    stack = make_stack({"LACEWING_REDIS_URL": url})
    site["/"] = article("Here")
    assert "Here" in stack.client.post("/v1/scrape", json={"url": site.url()}).json()["markdown"]
    assert jobs.finished(stack, jobs.start(stack, url=site.url()))["completed"] == 1
    with redis.Redis.from_url(url.replace("ours:secret@", "")) as admin:
        assert admin.acl_log() == []
    stack.stop()


def test_an_old_version_is_refused(start_redis):
    with redis.Redis.from_url(start_redis()) as client:
        info = client.info()
    check_info(info | {"redis_version": "6.2.0"})
    check_info(info | {"redis_version": "10.0.1"})
    with pytest.raises(Problem, match=r"version 6\.0\.16"):
        check_info(info | {"redis_version": "6.0.16"})


def test_evicting_only_what_expires_is_a_warning(start_redis, capfd):
    check_outside(start_redis("maxmemory-policy volatile-lru"))
    assert "noeviction" in capfd.readouterr().err


def test_serve_does_not_start_on_a_redis_that_would_drop_jobs(start_redis, tmp_path):
    settings = {"LACEWING_REDIS_URL": start_redis("maxmemory-policy allkeys-lru")}
    command = [*LACEWING, "serve", "--port", "0", "--data-dir", tmp_path / "data"]
    ran = subprocess.run(command, env=environment(settings), capture_output=True, timeout=60)
    assert ran.returncode and b"noeviction" in ran.stderr and b"ready" not in ran.stdout

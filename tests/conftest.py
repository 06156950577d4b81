import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
import redis as redis_py
from hypothesis import HealthCheck, settings

from tests.harness.site import Site
from tests.harness.waiting import wait_until

pytest_plugins = ["tests.harness.stack", "tests.harness.whole"]

# A shell has its background jobs ignore Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
def make_site():
    sites = []

    def make(*args, **kwargs):
        sites.append(Site(*args, **kwargs))
        return sites[-1]

    yield make
    for site in sites:
        site.stop()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def refused_site(make_site):
    try:
        site = make_site("127.0.0.2")
    except OSError:
        pytest.skip("needs a second loopback address")
    site["*"] = "secret"
    return site


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs other people's test data in ../shared, which is not in the repository")
    return folder


@pytest.fixture(scope="session")
def redis_url():
    """A Redis of the tests' own, with no worker or API on it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "redis.sock")
        program = shutil.which("redis-server") or "valkey-server"
        command = [program, "--port", "0", "--unixsocket", path, "--save", "", "--dir", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
            wait_until(path.exists)
            yield f"unix://{path}"
            server.terminate()


@pytest.fixture
def redis(redis_url):
    """A client of that Redis, emptied before and after: a key left behind would close an API."""
    with redis_py.Redis.from_url(redis_url) as client:
        client.flushall()
        yield client
        client.flushall()

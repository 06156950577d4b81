import pytest

from tests.harness.assistant import connected
from tests.harness.whole import KEY

PART_SIZE = 2000


@pytest.fixture(scope="module", params=["on its own", "against a server"])
def assistant(request, surroundings):
    if request.param == "on its own":
        flags = ["--allow-network", "127.0.0.1/32"]
        settings = surroundings | {"LACEWING_HOST_RPS": "0"}
    else:
        flags = ["--server", request.getfixturevalue("whole_stack").url]
        settings = {"LACEWING_API_KEY": KEY}
    with connected(["mcp", "--part-size", str(PART_SIZE), *flags], settings) as made:
        yield made

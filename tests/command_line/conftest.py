import pytest

from tests.command_line.forking import run_forked
from tests.harness.stack import environment

UNTHROTTLED = {"LACEWING_HOST_RPS": "0", "LACEWING_MAX_OUTAGE": "20"}


@pytest.fixture
def lacewing(tmp_path):
    """Runs the command to its end in `tmp_path`, and holds that it never shows a traceback."""

    def run(*arguments, env=None, stdin=""):
        settings = environment(UNTHROTTLED | (env or {}))
        result = run_forked(list(map(str, arguments)), settings, tmp_path, stdin)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run

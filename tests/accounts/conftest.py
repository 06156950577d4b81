import pytest

from tests.accounts.team import SECRET, Team
from tests.extending.conftest import SPIDERS
from tests.http_api.conftest import app, background, gate, make_app  # noqa: F401
from tests.http_api.helpers import client_of


@pytest.fixture(scope="package")
def team():
    """Tests share it, each with accounts of its own. It has no browser, which keeps it quick."""
    server = Team(chromium="/nonexistent", sites_path=SPIDERS)
    yield server
    server.close()


@pytest.fixture
def serve(make_app):  # noqa: F811
    """A client of an API in this process, which has no worker. By default it has the secret."""
    return lambda **settings: client_of(make_app(**{"admin_secret": SECRET} | settings))

import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from secrets import token_hex

import pytest

from tests.harness.site import Site
from tests.harness.stack import Stack

ROOT = Path(__file__).parents[2]
OWN_SITES = Path(__file__).with_name("own_sites")
DOMAINS = (
    *("orchard.example", "slow.example", "scripted.example", "shop.example"),
    *("en.wikipedia.org", "de.wikipedia.org", "docs.python.org"),
)


def settings_for(site):
    """Every site's origin is this loopback server."""
    origins = ",".join(f"{domain}={site.origin}" for domain in DOMAINS)
    return {"LACEWING_SITES_PATH": OWN_SITES, "LACEWING_SITE_ORIGINS": origins}


def fruit(name, weight=""):
    return f"<h1>{name}</h1><p>A fruit from the orchard.</p><p class='weight'>{weight}</p>"


def basket(label, *names, more=None):
    links = "".join(f"<li><a href='/fruit/{name}'>{name}</a></li>" for name in names)
    onward = f"<a class='next' href='{more}'>More</a>" if more else ""
    return f"<h1>{label}</h1><p>What was picked today.</p><ul>{links}</ul>{onward}"


@pytest.fixture(scope="package")
def orchard():
    site = Site()
    site["/robots.txt"] = "User-agent: *\nDisallow: /fruit/forbidden\nDisallow: /w/"
    yield site
    site.stop()


@pytest.fixture(scope="package")
def server(orchard):
    with closing(Stack(settings_for(orchard))) as stack:
        yield stack


@pytest.fixture
def get(server):
    """The envelope for one of the orchard's resources."""

    def get(resource, id, http=200, **options):
        path = f"/v1/sites/orchard.example/{resource}"
        response = server.client.get(path, params={"id": id, **options})
        assert response.status_code == http, response.text
        return response.json()

    return get


@pytest.fixture
def id():
    """One that no other test has had cached."""
    return token_hex(6)


@pytest.fixture(scope="package")
def shop_origin():
    command = [sys.executable, "-m", "examples.shop", "0"]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as shop:
        yield re.search(r"http://[^/]+", shop.stdout.readline())[0]
        shop.terminate()

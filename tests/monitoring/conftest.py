import json
import socket
from contextlib import closing
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.harness.site import Reply, Site
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until

SETTINGS = {"LACEWING_WEBHOOK_NETWORKS": "127.0.0.1/32", "LACEWING_MONITOR_MIN_INTERVAL": "1"}


class Watched:
    """A monitor, through the API. It has its baseline unless `wait` is false."""

    def __init__(self, stack, url, wait=True, **options):
        self._client = stack.client
        answer = self._client.post("/v1/monitor", json={"url": url} | options)
        assert answer.status_code == 201, answer.text
        self.id, self.path = answer.json()["id"], answer.headers["Location"]
        self.first = self.wait_for(1) if wait else None

    def report(self):
        return self._client.get(self.path).json()

    def checks(self, **query):
        return self._client.get(f"{self.path}/checks", params=query).json()["items"]

    def deliveries(self):
        return self._client.get(f"{self.path}/deliveries").json()["items"]

    def wait_for(self, number):
        wait_until(lambda: self.report()["check_count"] >= number, timeout=90, interval=0.02)
        return next(check for check in self.checks() if check["number"] == number)

    def ask(self):
        answer = self._client.post(f"{self.path}/check")
        assert answer.status_code == 202, answer.text

    def check(self):
        number = self.report()["check_count"] + 1
        self.ask()
        return self.wait_for(number)

    def patch(self, **fields):
        answer = self._client.patch(self.path, json=fields)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def delete(self):
        return self._client.delete(self.path)


class Receiver:
    def __init__(self, site):
        self.url, self.is_up, self.accepted = site.url("/hook"), True, []
        site["/hook"] = self._answer

    def _answer(self, hit):
        if not self.is_up:
            return Reply(status=503)
        self.accepted.append(hit)
        return Reply("ok")

    def events(self, count):
        wait_until(lambda: len(self.accepted) >= count, timeout=60)
        return [json.loads(hit.body) for hit in self.accepted]


@pytest.fixture(scope="package")
def shop():
    """The origin of the typed site shop.example."""
    site = Site()
    yield site
    site.stop()


class MailServer:
    """aiosmtpd on loopback. `settings` go to its controller."""

    def __init__(self, **settings):
        self.envelopes, self.is_up = [], True
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._controller = Controller(self, "127.0.0.1", self.port, ready_timeout=60, **settings)
        self._controller.start()

    async def handle_DATA(self, server, session, envelope):
        if not self.is_up:
            return "451 Try later"
        self.envelopes.append(envelope)
        return "250 OK"

    def messages(self, count, to):
        def arrived():
            found = [one for one in self.envelopes if to in one.rcpt_tos]
            return len(found) >= count and found

        envelopes = wait_until(arrived, timeout=60)
        return [message_from_bytes(one.content, policy=policy.default) for one in envelopes]

    def close(self):
        self._controller.stop()


@pytest.fixture(scope="package")
def mail():
    with closing(MailServer()) as running:
        yield running


@pytest.fixture(scope="package")
def server(shop, mail):
    settings = {
        "LACEWING_SITE_ORIGINS": f"shop.example={shop.origin}",
        "LACEWING_SMTP_URL": f"smtp://127.0.0.1:{mail.port}",
        "LACEWING_EMAIL_FROM": "Lacewing <alerts@team.example>",
        "LACEWING_EMAIL_RECIPIENTS": "@team.example,ada@home.example",
    }
    shared = Stack(SETTINGS | settings)
    yield shared
    shared.close()


@pytest.fixture
def watch(server):
    made = []

    def make(url, **options):
        made.append(Watched(server, url, **options))
        return made[-1]

    yield make
    for monitor in made:
        monitor.delete()


@pytest.fixture
def receiver(make_site):
    return Receiver(make_site())


def changed_lines(diff):
    return [line for line in diff.splitlines()[2:] if line[0] in "+-"]


def product_page(price, name="Kettle", stock="In stock", text="It boils water in two minutes."):
    button = "<button>Add to basket</button>" if stock == "In stock" else ""
    return (
        f"<!doctype html><html lang='en'><title>{name}</title><main><h1>{name}</h1>"
        f"<p class='price'>{price}</p><p class='stock'>{stock}</p>{button}"
        f"<p>The {name} is made of steel, and will last for many years. {text}</p></main></html>"
    )

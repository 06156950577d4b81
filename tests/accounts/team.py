"""A server with an admin secret, and a loopback site that stands in for all that it can fetch."""

from prometheus_client.parser import text_string_to_metric_families

from examples.shop import page_at
from tests.harness import model
from tests.harness.search import searxng
from tests.harness.site import Site, article
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until

SECRET = "the-admin-secret-of-the-tests"
ADMIN = {"X-Admin-Secret": SECRET}
SHOP = "shop.example"
SHOP_LIST = f"https://{SHOP}/products"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


class Member:
    """Sends one key with each request."""

    def __init__(self, client, made):
        self.client = client
        self.key, self.key_id, self.id = made["api_key"], made["id"], made["consumer_id"]

    def request(self, method, path, **more):
        return self.client.request(method, path, headers=bearer(self.key), **more)

    def get(self, path, **query):
        return self.request("GET", path, params=query or None)

    def post(self, path, **body):
        return self.request("POST", path, json=body)

    def with_key(self, **options):
        made = self.post("/v1/auth/keys", **options)
        assert made.status_code == 201, made.text
        return Member(self.client, made.json())

    def limit(self, **limits):
        changed = self.client.patch(f"/v1/admin/consumers/{self.id}", json=limits, headers=ADMIN)
        assert changed.status_code == 200, changed.text
        return changed.json()

    def finish(self, path, **body):
        """Start a job, and return its last report."""
        started = self.post(path, **body)
        assert started.status_code == 202, started.text
        wait_until(lambda: self.get(started.headers["Location"]).json()["finished_at"], timeout=90)
        return self.get(started.headers["Location"]).json()

    def spent(self):
        return self.get("/v1/usage").json()["credits"]


def sign_up(client, secret=SECRET, **limits):
    headers = {"X-Admin-Secret": secret}
    made = client.post("/v1/auth/signup", json={"email": "one@example.com"}, headers=headers)
    assert made.status_code == 201, made.text
    member = Member(client, made.json())
    if limits:
        member.limit(**limits)
    return member


def samples(member):
    families = text_string_to_metric_families(member.get("/metrics").text)
    return {
        (sample.name.removeprefix("lacewing_"), *sorted(sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
    }


class Team(Stack):
    def __init__(self, **settings):
        self.site = Site()
        self.site["*"] = lambda hit: article(f"At {hit.path}")
        self.site["/products"] = page_at("/products")
        self.site["/search"] = searxng([(self.site.url("/found"), "Found", "A found page.")])
        self.site[model.ROUTE] = model.completion({"title": "A title"})
        settings = {
            "admin_secret": SECRET,
            "failed_keys_per_minute": 10_000,
            "model_url": self.site.url("/v1"),
            "searxng_url": self.site.url(),
            "site_origins": f"{SHOP}={self.site.origin},scripted.example={self.site.origin}",
            "webhook_networks": "127.0.0.1/32",
        } | settings
        super().__init__({f"LACEWING_{name.upper()}": value for name, value in settings.items()})
        self._cleanup.callback(self.site.stop)

    def member(self, **limits):
        return sign_up(self.client, **limits)

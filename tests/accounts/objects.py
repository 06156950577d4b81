"""The app's routes, and something real for each variable in their paths."""

import re
from dataclasses import dataclass

from tests.accounts.team import SHOP


def _job(member, url):
    return member.finish("/v1/batch", urls=[url])["id"]


# What belongs to an account, and how a member makes one.
OWNED = {
    "job_id": _job,
    "key_id": lambda member, url: member.with_key().key_id,
    "monitor_id": lambda member, url: member.post("/v1/monitor", url=url).json()["id"],
    "request_id": lambda member, url: member.get("/v1/usage").headers["X-Request-Id"],
    "session_id": lambda member, url: member.post("/v1/sessions").json()["id"],
}
# What is the same for every caller who may ask.
SHARED = {
    "check_id": "1",
    "domain": SHOP,
    "resource": "products",
    "name": "Product",
    "consumer_id": "operator",
}

_VARIABLE = re.compile(r"<(?:\w+:)?(\w+)>")


@dataclass(frozen=True, order=True)
class Route:
    rule: str
    method: str
    scope: str
    # A second scope that opens it.
    also: str | None

    @property
    def variables(self):
        return _VARIABLE.findall(self.rule)

    def path(self, values=None):
        return _VARIABLE.sub(lambda found: (values or {}).get(found[1], "none"), self.rule)


def routes_of(app):
    return sorted(
        Route(rule.rule, method, getattr(view, "scope", "undeclared"), getattr(view, "also", None))
        for rule in app.url_map.iter_rules()
        for view in [app.view_functions[rule.endpoint]]
        for method in rule.methods - {"HEAD", "OPTIONS"}
    )


def objects_for(variables, member, url):
    unknown = set(variables) - OWNED.keys() - SHARED.keys()
    assert not unknown, f"Add {unknown} to OWNED or SHARED, so that its routes can be checked."
    return {name: SHARED.get(name) or OWNED[name](member, url) for name in variables}

"""The client keeps step with the API, with its async twin, with its types and with its manual."""

import asyncio
import inspect
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from lacewing import AsyncClient, Client, Problem
from lacewing.client import AsyncJob, Job
from lacewing.job import Kind
from tests.harness.site import article
from tests.harness.stack import environment
from tests.harness.whole import KEY
from tests.python_client.test_faults import JOB, PAGE

ROOT = Path(__file__).parents[2]
OTHER_SPELLINGS = {("POST", "/v1/batch/scrape")}
DELIVER_A_WEBHOOK = """
from lacewing.webhooks import SIGNATURE_HEADER, sign

body = b'{"event_id": "1", "event": "done"}'
for secret, status in (("the webhook_secret", 200), ("another", 403)):
    headers = {SIGNATURE_HEADER: sign(body, secret)}
    assert app.test_client().post("/hook", data=body, headers=headers).status_code == status
"""


def methods_of(thing):
    members = inspect.getmembers(thing, inspect.isroutine)
    return {name: member for name, member in members if not name.startswith("_")}


def call_with_anything(method):
    parameters = inspect.signature(method).parameters.values()
    needed = [one for one in parameters if one.default is one.empty]
    with suppress(Problem):
        answer = method(*["_"] * len(needed))
        if inspect.isgenerator(answer):
            next(answer)


def test_every_route_has_a_method(whole_stack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    called = set()

    def answer(request):
        if (name := request.url.path.rpartition("/")[2]).startswith("open-"):
            return httpx.Response(200, json=JOB | {"id": "_", "kind": name.removeprefix("open-")})
        called.add((request.method, request.url.path))
        return httpx.Response(400)

    client = Client("server.test", transport=httpx.MockTransport(answer))
    for owner in (client, *(client.job(f"open-{kind}") for kind in Kind)):
        for method in methods_of(owner).values():
            if method.__name__ != "close":
                call_with_anything(method)
    for kind in Kind:
        call_with_anything(lambda kind=kind: client.jobs(kind))

    routes = set()
    for path, item in whole_stack.client.get("/openapi.json").json()["paths"].items():
        operations = {name.upper(): item[name] for name in item.keys() - {"parameters"}}
        summaries = {name: operation["summary"] for name, operation in operations.items()}
        if summaries.get("GET") == summaries.get("POST"):
            operations.pop("GET", None)
        if path.startswith("/v1/"):
            routes |= {(method, re.sub(r"{\w+}", "_", path)) for method in operations}
    assert called == routes - OTHER_SPELLINGS


@pytest.mark.parametrize(("blocking", "awaited"), [(Client, AsyncClient), (Job, AsyncJob)])
def test_both_kinds_have_the_same_methods(blocking, awaited):
    assert methods_of(blocking).keys() == methods_of(awaited).keys()


def test_the_blocking_client_works_inside_an_event_loop(site):
    site["/v1/scrape"] = PAGE

    async def notebook_cell():
        with Client(site.url()) as client:
            return client.scrape("example.com")

    assert asyncio.run(notebook_cell()).markdown == "Hello"


def test_importing_loads_nothing_heavy():
    def loaded(code):
        script = f"import sys, lacewing; {code}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())

    heavy = {"scrapy", "flask", "redis", "numpy", "mcp", "crawler", "lacewing.reading"}
    assert not loaded("pass") & (heavy | {"httpx", "marshmallow"})
    assert not loaded("lacewing.Client") & heavy


def test_the_manuals_examples_run(whole_stack, site, tmp_path):
    site["/"] = article("Home", "/guide", "/gone")
    site["/guide"] = article("Guide")
    manual = (ROOT / "docs/client.md").read_text().replace("https://example.com", site.origin)
    script = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    script += DELIVER_A_WEBHOOK
    settings = environment({"LACEWING_URL": whole_stack.url, "LACEWING_API_KEY": KEY})
    ran = subprocess.run(
        [sys.executable, "-c", script], env=settings, cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    assert "# Home" in ran.stdout and "Copper planter" in ran.stdout
    assert all(re.search(rf"`(\w+\.)?{name}\b", manual) for name in methods_of(Client))

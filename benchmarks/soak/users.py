"""An account that keeps using the server, and afterwards checks what it got and what it paid."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from random import Random
from secrets import token_hex
from typing import Any

import httpx

from benchmarks.scripted_site import LAST_WORDS
from benchmarks.soak.targets import TREE_PAGES, Targets
from benchmarks.soak.unstable import MONITOR, has_dead_link
from lacewing import Client, Problem, prices
from tests.harness.jobs import listed
from tests.harness.stack import Stack
from tests.harness.waiting import wait_until

ADMIN_SECRET = token_hex(24)
_BUDGET = 1_000_000
_OPEN_JOBS = 4
_ENDLESS_LIMIT = 40
_MONITOR_SECONDS = 4
# A monitor stops while its history still holds every check that was charged.
_MOST_CHECKS = 90
_RETRIES = 9
_LOST_SHARE = 0.15


class User:
    """`step` is called again and again during the kills, then `is_served` until it is true."""

    def __init__(self, stack: Stack, targets: Targets, seed: int) -> None:
        self.targets = targets
        self.random = Random(seed)
        self.figures: Counter[str] = Counter()
        # The paths of the jobs or monitors that it has made.
        self.made: list[str] = []
        admin = {"X-Admin-Secret": ADMIN_SECRET}
        made = stack.client.post("/v1/auth/signup", json={"email": "a@example.com"}, headers=admin)
        account = made.raise_for_status().json()
        path, budget = f"/v1/admin/consumers/{account['consumer_id']}", {"monthly_credits": _BUDGET}
        stack.client.patch(path, json=budget, headers=admin).raise_for_status()
        key = {"X-API-Key": account["api_key"]}
        self.client = httpx.Client(base_url=stack.url, headers=key, timeout=60, trust_env=False)

    def close(self) -> None:
        self.client.close()

    def step(self) -> None:
        raise NotImplementedError

    def is_served(self) -> bool:
        return True

    def faults(self) -> Iterator[str]:
        raise NotImplementedError

    def call(self, method: str, path: str, **more: Any) -> httpx.Response:
        """Asks until the server is back, as a careful client does."""
        headers = {"Idempotency-Key": token_hex(8)}

        def answer() -> httpx.Response | None:
            with suppress(httpx.TransportError):
                response = self.client.request(method, path, headers=headers, **more)
                return response if response.status_code != 503 else None
            return None

        return wait_until(answer, timeout=60, interval=0.2).raise_for_status()

    def get(self, path: str) -> Any:
        return self.call("GET", path).json()

    def make(self, kind: str, **options: Any) -> str:
        body = options | {"webhook_url": self.targets.receiver.url()}
        self.made.append(f"/v1/{kind}/{self.call('POST', f'/v1/{kind}', json=body).json()['id']}")
        return self.made[-1]

    def events_of(self, path: str) -> list[Any]:
        return list(self.targets.events[path.rpartition("/")[2]].values())

    def charge_faults(self, owed: int) -> Iterator[str]:
        charged = self.get("/v1/usage")["credits"]
        self.figures["Credits charged"] = charged
        if charged != owed:
            yield f"{type(self).__name__} was charged {charged} credits and owes {owed}."


class JobUser(User):
    def __init__(self, stack: Stack, targets: Targets, seed: int) -> None:
        super().__init__(stack, targets, seed)
        self._open: list[str] = []
        # The URLs that each job must read, or None for any `_ENDLESS_LIMIT` of them.
        self._expected: dict[str, list[str] | None] = {}
        starters = [self._rendered_batch, self._mixed_batch, self._endless_crawl, self._crawl]
        self._starters = cycle(starters)

    def step(self) -> None:
        self._open = [path for path in self._open if not self.get(path)["finished_at"]]
        while len(self._open) < _OPEN_JOBS:
            next(self._starters)()

    def is_served(self) -> bool:
        return all(self._is_told_of_end(path) for path in self.made)

    def faults(self) -> Iterator[str]:
        owed = 0
        for path in self.made:
            job, results = self.get(path), self.call("GET", f"{path}/results").content
            lines = [json.loads(line) for line in results.splitlines()]
            owed += sum(line.get("credits", 0) for line in lines)
            self.figures.update(
                {"Jobs": 1, "Result lines": len(lines), "Webhooks": len(self.events_of(path))}
            )
            yield from (f"{path}: {fault}" for fault in self._job_faults(path, job, lines))
        if strays := len(self._listed() - {path.rpartition("/")[2] for path in self.made}):
            yield f"{strays} jobs were started twice."
        yield from self.charge_faults(owed)

    def _job_faults(self, path: str, job: Any, lines: list[Any]) -> Iterator[str]:
        urls, expected = [line["url"] for line in lines], self._expected[path]
        if job["status"] not in ("completed", "partial"):
            yield f"its status is {job['status']} ({job['error']})."
        if len(set(urls)) < len(urls):
            yield "a page is doubled."
        if set(urls) != set(expected) if expected else len(urls) != _ENDLESS_LIMIT:
            yield f"it has {len(urls)} lines, and lacks {set(expected or ()) - set(urls)}."
        if job["completed"] + job["failed"] != len(lines):
            yield "its counts differ from its lines."
        for line in lines:
            if line["ok"] == line["url"].endswith("/drip"):
                yield f"{line['url']} gave {line.get('error', 'a page')}."
            elif line["ok"] and not _is_whole(line):
                yield f"{line['url']} is not whole."
        told = [event.get("page", {}).get("url", event["event"]) for event in self.events_of(path)]
        if told != ["started", *urls, "done"]:
            yield f"{len(told)} webhooks came for {len(urls)} lines, or out of order."

    def _listed(self) -> set[str]:
        return {job["id"] for kind in ("crawl", "batch") for job in listed(self, f"/v1/{kind}")}

    def _is_told_of_end(self, path: str) -> bool:
        return any(event["event"] == "done" for event in self.events_of(path))

    def _start(self, kind: str, expected: list[str] | None, **options: Any) -> None:
        path = self.make(
            kind,
            webhook_events=["started", "page", "done"],
            custom_headers={"X-Asker": str(len(self.made))},
            **options,
        )
        self._open.append(path)
        self._expected[path] = expected

    def _crawl(self) -> None:
        site = self.random.choice([self.targets.slow, self.targets.flaky])
        urls = [site.url(f"/p/{number}") for number in range(TREE_PAGES)]
        self._start("crawl", urls, url=urls[0])

    def _endless_crawl(self) -> None:
        self._start("crawl", None, url=self.targets.endless.url("/p/0"), limit=_ENDLESS_LIMIT)

    def _mixed_batch(self) -> None:
        sites = (self.targets.steady, self.targets.slow, self.targets.flaky)
        urls = [site.url(f"/p/{number}") for site in sites for number in range(8)]
        urls.append(self.targets.endless.url("/drip"))
        self._start("batch", urls, urls=urls, timeout=8)

    def _rendered_batch(self) -> None:
        urls = [self.targets.scripted.url(f"/{number}") for number in range(3)]
        self._start("batch", urls, urls=urls, mode="dynamic", timeout=60)


class OutageUser(User):
    """Crawls a site that goes down. A crawl that gave up is retried once the site is back."""

    def __init__(self, stack: Stack, targets: Targets, seed: int) -> None:
        super().__init__(stack, targets, seed)
        self._site = targets.unstable
        # For each crawl that is running, whose it is to the site.
        self._open: dict[str, str] = {}
        self._faults: list[str] = []
        self._owed = 0

    def step(self) -> None:
        self.is_served()
        while len(self._open) < _OPEN_JOBS:
            asker = str(len(self.made))
            url, headers = self._site.url("/p/0"), {"X-Asker": asker}
            self._open[self.make("crawl", url=url, custom_headers=headers)] = asker

    def is_served(self) -> bool:
        for path, asker in list(self._open.items()):
            if (job := self.get(path))["finished_at"]:
                del self._open[path]
                if not self._is_whole_or_says_so(path, job, asker):
                    self._site.recover(asker)
                    self.made.append(self.call("POST", f"{path}/retry").headers["Location"])
                    self._open[self.made[-1]] = asker
                    self.figures["Crawls that gave up, and went on"] += 1
        return not self._open

    def faults(self) -> Iterator[str]:
        self.figures.update({f"Outages: {name}": n for name, n in self._site.outages.items()})
        yield from self._faults
        yield from (f"{path} has not ended." for path in self._open)
        yield from self.charge_faults(self._owed)

    def _is_whole_or_says_so(self, path: str, job: Any, asker: str) -> bool:
        """False if the crawl says that it gave up, and so needs a retry."""
        lines = list(map(json.loads, self.call("GET", f"{path}/results").content.splitlines()))
        self._owed += sum(line.get("credits", 0) for line in lines)
        self.figures.update(
            {"Jobs": 1, "Crawls of the unstable site": 1, "Result lines": len(lines)}
        )
        read = sorted(line["url"] for line in lines if line["ok"])
        failed = [line for line in lines if not line["ok"]]
        name = f"{path} ({self._site.trouble_of(asker)})"
        if wrong := [line for line in lines if line["ok"] and not _is_whole(line)]:
            self._faults.append(f"{name} took {wrong[0]['markdown']!r} for {wrong[0]['url']}.")
        if any(warning.startswith("outage:") for warning in job["warnings"]):
            if job["status"] == "completed" or not failed:
                self._faults.append(f"{name} gave up, and names no missing page.")
            return False
        if read != sorted(self._site.url(f"/p/{number}") for number in range(TREE_PAGES)):
            self._faults.append(f"{name} is {job['status']} with {len(read)} pages: {failed[:1]}")
        elif [line["error"]["target_status"] for line in failed] != [404] * has_dead_link(asker):
            self._faults.append(f"{name} has the failures {failed}.")
        return True


class MonitorUser(User):
    def step(self) -> None:
        if not self.made:
            steady, often = self.targets.steady, {"interval_seconds": _MONITOR_SECONDS}
            self.make("monitor", url=steady.url("/price"), **often)
            self.make("monitor", url=self.targets.slow.url("/p/1"), **often)
            self.make("monitor", url=steady.url("/p/0"), scope="site", **often)
            url, headers = self.targets.unstable.url("/p/0"), {"X-Asker": MONITOR}
            self.make("monitor", url=url, scope="site", custom_headers=headers, **often)
        for path in self.made:
            if self.get(path)["check_count"] >= _MOST_CHECKS:
                self._pause(path)

    def is_served(self) -> bool:
        return all(map(self._is_at_rest, self.made))

    def faults(self) -> Iterator[str]:
        owed = 0
        for path in self.made:
            checks = self._checks(path)
            owed += sum(check["credits"] for check in checks)
            self.figures.update({"Checks": len(checks), "Webhooks": len(self.events_of(path))})
            numbers = [check["number"] for check in checks]
            if not checks or numbers != list(range(1, len(checks) + 1)):
                yield f"{path}: its checks are {numbers}."
            for check in checks:
                is_down = check["error"] and path != self.made[-1]
                if is_down or (check["status"] == "changed" and path != self.made[0]):
                    yield f"{path}: check {check['number']} is {check}."
            if self._untold(path):
                yield f"{path}: no webhook came for the changes {self._untold(path)}."
        yield from self.charge_faults(owed)

    def _is_at_rest(self, path: str) -> bool:
        return not (self._pause(path)["checking"] or self._untold(path))

    def _pause(self, path: str) -> Any:
        return self.call("PATCH", path, json={"paused": True}).json()

    def _untold(self, path: str) -> set[int]:
        changes = {check["number"] for check in self._checks(path) if check["status"] == "changed"}
        return changes - {event["check"] for event in self.events_of(path)}

    def _checks(self, path: str) -> list[Any]:
        """Oldest first."""
        return list(reversed(listed(self, f"{path}/checks")))


class ScrapeUser(User):
    """Through the Python client's retries, a scrape may not hang, be wrong or cost twice."""

    TIMEOUT = 20

    def __init__(self, stack: Stack, targets: Targets, seed: int) -> None:
        super().__init__(stack, targets, seed)
        self._faults: list[str] = []
        self._owed, self._tried_at = 0, 0.0
        hooks = {"request": [self._note_try], "response": [self._lose_some]}
        key = self.client.headers["X-API-Key"]
        self._scraper = Client(stack.url, key, retries=_RETRIES, event_hooks=hooks)

    def close(self) -> None:
        super().close()
        self._scraper.close()

    def step(self) -> None:
        targets, number = self.targets, self.random.randrange(TREE_PAGES)
        rendered = self.random.random() < 0.2
        site = self.random.choice([targets.steady, targets.steady, targets.slow, targets.flaky])
        url = targets.scripted.url(f"/{number}") if rendered else site.url(f"/p/{number}")
        try:
            page = self._scraper.scrape(
                url,
                mode="dynamic" if rendered else "static",
                timeout=self.TIMEOUT,
                # Else the cache would answer each try that follows a lost answer.
                store_in_cache=self.random.random() < 0.5,
            )
        except Problem as problem:
            self._faults.append(f"A scrape of {url} gave {problem}")
            return
        self.figures["Scrapes served"] += 1
        self._owed += prices.RENDERED_PAGE if rendered else prices.STATIC_PAGE
        if page.url != url or not _is_whole(page.to_dict()):
            self._faults.append(f"A scrape of {url} is not whole.")

    def faults(self) -> Iterator[str]:
        yield from self._faults
        yield from self.charge_faults(self._owed)

    def _note_try(self, request: httpx.Request) -> None:
        self.figures["Scrapes tried"] += 1
        self._tried_at = time.monotonic()

    def _lose_some(self, response: httpx.Response) -> None:
        """A kill seldom lands between a charge and its answer, so that case is made here."""
        if (seconds := time.monotonic() - self._tried_at) > 2 * self.TIMEOUT:
            self._faults.append(f"A scrape took {seconds:.0f} s.")
        if response.is_success and self.random.random() < _LOST_SHARE:
            self.figures["Answers lost on purpose"] += 1
            raise httpx.ReadError("lost")


def _is_whole(page: Any) -> bool:
    """Whether it has the text of its own URL."""
    if not (name := page["url"].rpartition("/")[2]).isdigit():
        return False
    number = int(name)
    if "/p/" in page["url"]:
        return f"called Leaf {number * 7919}," in page["markdown"]
    return f"of report {number}:" in page["markdown"] and LAST_WORDS in page["markdown"]

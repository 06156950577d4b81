"""How each interface is asked for each feature that it has. A method returns all that it got."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

import httpx
import orjson

from lacewing import Client
from tests.harness.assistant import Assistant
from tests.harness.stack import LACEWING, environment
from tests.harness.waiting import wait_until

_POLL_SECONDS = 0.02
_MOST_URLS = 100_000
# The mark of one page.
_QUERY = "buoy7x"
_SPIDER = "titles"


class Earlier(NamedTuple):
    """A site that both the server and the command have crawled."""

    url: str
    job: str
    folder: Path


class Example(NamedTuple):
    url: str
    values: dict[str, Any]


class Http:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    def _get(self, path: str, **query: Any) -> Any:
        return orjson.loads(self._http.get(path, params=query or None).raise_for_status().content)

    def _post(self, path: str, **body: Any) -> Any:
        return orjson.loads(self._http.post(path, json=body).raise_for_status().content)

    def _upload(self, path: str, file: Path) -> Any:
        answer = self._http.post(path, files={"file": (file.name, file.read_bytes())})
        return orjson.loads(answer.raise_for_status().content)


class V1(Http):
    def scrape(self, url: str, _: int, **options: Any) -> Any:
        return self._post("/v1/scrape", url=url, **options)

    def upload(self, file: Path, _: int) -> Any:
        return self._upload("/v1/scrape", file)

    def learn(self, example: Example, _: int) -> Any:
        return self._post("/v1/learn", pages=[example._asdict()])

    def batch(self, urls: list[str], size: int, **options: Any) -> Any:
        return self._to_the_end(self._post("/v1/batch", urls=urls, **options)["id"], size)

    def run(self, url: str, size: int) -> Any:
        job = self._post("/v1/run", spider=_SPIDER, arguments={"url": url})
        return self._to_the_end(job["id"], size)

    def find(self, earlier: Earlier, _: int) -> Any:
        return self._get(f"/v1/crawl/{earlier.job}/search", query=_QUERY, limit=1)

    def table(self, earlier: Earlier, _: int, kind: str) -> Any:
        return self._http.get(f"/v1/crawl/{earlier.job}/export?format={kind}").content

    def crawl(self, url: str, size: int, **options: Any) -> Any:
        return self._to_the_end(self._post("/v1/crawl", url=url, limit=size, **options)["id"], size)

    def refresh(self, earlier: Earlier, size: int) -> Any:
        return self.crawl(earlier.url, size, since=earlier.job)

    def map(self, url: str, _: int) -> Any:
        return self._post("/v1/map", url=url, limit=_MOST_URLS)

    def search(self, query: str, size: int) -> Any:
        return self._post("/v1/search", query=query, limit=size)

    def extract(self, url: str, _: int) -> Any:
        return self._post("/v1/extract", url=url)

    def check(self, monitor: str, _: int) -> Any:
        path = f"/v1/monitor/{monitor}"
        self._post(f"{path}/check")
        wait_until(lambda: self._get(path)["check_count"] > 1, interval=_POLL_SECONDS)
        return self._get(f"{path}/checks")

    def results(self, job: str, _: int) -> Any:
        lines = self._http.get(f"/v1/crawl/{job}/results").content.splitlines()
        return list(map(orjson.loads, lines))

    def export(self, job: str, _: int) -> Any:
        return self._http.get(f"/v1/crawl/{job}/export?format=llms-full.txt").content

    def _to_the_end(self, job: str, size: int) -> Any:
        self._http.get(f"/v1/crawl/{job}/events?brief=true").raise_for_status()
        return self.results(job, size)


class V2(Http):
    def scrape(self, url: str, _: int) -> Any:
        return self._post("/v2/scrape", url=url)

    def upload(self, file: Path, _: int) -> Any:
        return self._upload("/v2/parse", file)

    def track(self, url: str, _: int) -> Any:
        formats = ["markdown", {"type": "changeTracking", "modes": ["git-diff"]}]
        return self._post("/v2/scrape", url=url, formats=formats)["data"]["changeTracking"]

    def batch(self, urls: list[str], size: int, json_prompt: str = "", **_: Any) -> Any:
        if not json_prompt:
            return self._to_the_end(self._post("/v2/batch/scrape", urls=urls)["id"], size)
        path = "/v2/extract/" + self._post("/v2/extract", urls=urls, prompt=json_prompt)["id"]
        wait_until(lambda: self._get(path)["status"] != "processing", interval=_POLL_SECONDS)
        return self._get(path)

    def crawl(self, url: str, size: int, **options: Any) -> Any:
        job = self._post("/v2/crawl", url=url, limit=size, scrapeOptions=options)
        return self._to_the_end(job["id"], size)

    def check(self, monitor: str, _: int) -> Any:
        path = f"/v2/monitor/{monitor}/checks/" + self._post(f"/v2/monitor/{monitor}/run")["id"]
        wait_until(lambda: self._get(path)["data"]["pages"], interval=_POLL_SECONDS)
        return self._get(path)

    def map(self, url: str, _: int) -> Any:
        return self._post("/v2/map", url=url, limit=_MOST_URLS)

    def search(self, query: str, size: int) -> Any:
        return self._post("/v2/search", query=query, limit=size)

    def results(self, job: str, _: int) -> Any:
        answers = [self._get(f"/v2/crawl/{job}")]
        while following := answers[-1].get("next"):
            answers.append(self._get(following))
        return answers

    def _to_the_end(self, job: str, size: int) -> Any:
        wait_until(lambda: self._get(f"/v2/crawl/{job}")["status"] != "scraping", timeout=120)
        return self.results(job, size)


class Python:
    def __init__(self, client: Client) -> None:
        self._client = client

    def scrape(self, url: str, _: int, **options: Any) -> Any:
        return self._client.scrape(url, **options)

    def upload(self, file: Path, _: int) -> Any:
        return self._client.scrape_file(file)

    def learn(self, example: Example, _: int) -> Any:
        return self._client.learn([example._asdict()])

    def batch(self, urls: list[str], _: int, **options: Any) -> Any:
        return list(self._client.batch(urls, **options).pages())

    def run(self, url: str, _: int) -> Any:
        return list(self._client.run(_SPIDER, arguments={"url": url}).pages())

    def find(self, earlier: Earlier, _: int) -> Any:
        return self._client.job(earlier.job).search(_QUERY, limit=1)

    def table(self, earlier: Earlier, size: int, kind: Any) -> Any:
        return self.export(earlier.job, size, kind)

    def crawl(self, url: str, size: int, **options: Any) -> Any:
        return list(self._client.crawl(url, limit=size, **options).pages())

    def refresh(self, earlier: Earlier, size: int) -> Any:
        return self.crawl(earlier.url, size, since=earlier.job)

    def map(self, url: str, _: int) -> Any:
        return self._client.map(url, limit=_MOST_URLS)

    def search(self, query: str, size: int) -> Any:
        return self._client.search(query, limit=size)

    def extract(self, url: str, _: int) -> Any:
        return self._client.extract(url)

    def check(self, monitor: str, _: int) -> Any:
        self._client.check_monitor(monitor)
        wait_until(lambda: self._client.monitor(monitor).check_count > 1, interval=_POLL_SECONDS)
        return list(self._client.monitor_checks(monitor))

    def results(self, job: str, _: int) -> Any:
        return list(self._client.job(job).pages())

    def export(self, job: str, _: int, kind: Any = "llms-full.txt") -> Any:
        with TemporaryDirectory() as folder:
            self._client.job(job).export(path := Path(folder, "export"), format=kind)
            return path.read_bytes()


class Mcp:
    """`lacewing mcp` on its own, read to the end as a model would."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant

    def scrape(self, url: str, _: int, **options: Any) -> Any:
        return list(self._parts("scrape", url=url, **options))

    def learn(self, example: Example, _: int) -> Any:
        return list(self._parts("learn", pages=[example._asdict()]))

    def crawl(self, url: str, size: int, **options: Any) -> Any:
        started = self._assistant.ask("crawl", url=url, limit=size, wait=50, **options)
        return self._results(started.split()[2])

    def map(self, url: str, _: int) -> Any:
        return list(self._parts("map", url=url, limit=_MOST_URLS))

    def search(self, query: str, size: int) -> Any:
        return list(self._parts("search", query=query, limit=size))

    def extract(self, url: str, _: int) -> Any:
        return list(self._parts("extract", url=url))

    def _results(self, job: str) -> list[str]:
        texts = [self._assistant.ask("crawl_results", id=job)]
        while onward := re.search(r"call again with start (\d+)", texts[-1]):
            texts.append(self._assistant.ask("crawl_results", id=job, start=int(onward[1])))
        return texts

    def _parts(self, tool: str, **arguments: Any) -> Iterator[str]:
        yield (text := self._assistant.ask(tool, **arguments))
        while onward := re.search(r'read_part with id "(\w+)" and part (\d+)', text):
            yield (text := self._assistant.ask("read_part", id=onward[1], part=int(onward[2])))


class McpOverServer(Mcp):
    def results(self, job: str, _: int) -> Any:
        return self._results(job)

    def find(self, earlier: Earlier, _: int) -> Any:
        return self._assistant.ask("search_crawl", id=earlier.job, query=_QUERY, limit=1)


class Program:
    """Its time includes its start."""

    def __init__(self, settings: dict[str, str]) -> None:
        self._environment = environment(settings)
        self._scratch = TemporaryDirectory()

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self._scratch.name))

    def _run(self, *command: object, stdin: str = "") -> str:
        words = list(map(str, command))
        done = subprocess.run(
            words, input=stdin, env=self._environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


class Command(Program):
    def scrape(self, url: str, _: int, **options: Any) -> Any:
        return self._run(*LACEWING, "scrape", url, *_flags(options))

    def upload(self, file: Path, size: int) -> Any:
        return self.scrape(str(file), size)

    def learn(self, example: Example, _: int) -> Any:
        values = orjson.dumps(example.values).decode()
        return self._run(*LACEWING, "learn", "--json", example.url, values)

    def batch(self, urls: list[str], _: int, **options: Any) -> Any:
        return self._run(*LACEWING, "batch", "-", *_flags(options), stdin="\n".join(urls))

    def find(self, earlier: Earlier, _: int) -> Any:
        return self._run(*LACEWING, "find", earlier.folder, _QUERY, "--limit", 1)

    def table(self, earlier: Earlier, size: int, kind: str) -> Any:
        """The command writes a table only as it crawls, so this is a crawl's time too."""
        return self.crawl_into(earlier.url, size, self.new_folder() / f"pages.{kind}").read_bytes()

    def extract(self, url: str, _: int) -> Any:
        return self._run(*LACEWING, "extract", url)

    def check(self, monitor: str, _: int) -> Any:
        return self._run(*LACEWING, "monitor", "check", "--json", monitor)

    def crawl(self, url: str, size: int, **options: Any) -> Any:
        if options:
            return self._run(*LACEWING, "crawl", url, "--limit", size, *_flags(options))
        return (self.crawl_into(url, size) / "manifest.json").read_bytes()

    def refresh(self, earlier: Earlier, size: int) -> Any:
        return (self.crawl_into(earlier.url, size, earlier.folder) / "manifest.json").read_bytes()

    def crawl_into(self, url: str, size: int, folder: Path | None = None) -> Path:
        folder = folder or self.new_folder()
        self._run(*LACEWING, "crawl", url, "--limit", size, "-o", folder)
        return folder

    def map(self, url: str, _: int) -> Any:
        return self._run(*LACEWING, "map", url, "--limit", _MOST_URLS)

    def search(self, query: str, size: int) -> Any:
        return self._run(*LACEWING, "search", query, "--limit", size)


class Scrapy(Program):
    def scrape(self, url: str, _: int, **options: Any) -> Any:
        return self._spider("page", url=url, **options)

    def crawl(self, url: str, size: int, **options: Any) -> Any:
        return self._spider("crawl", url=url, limit=size, **options)

    def run(self, url: str, _: int) -> Any:
        return self._spider(_SPIDER, url=url)

    def map(self, url: str, _: int) -> Any:
        return self._spider("map", url=url, limit=_MOST_URLS)

    def extract(self, url: str, _: int) -> Any:
        return self._spider("shop.example", url=url)

    def _spider(self, name: str, **arguments: object) -> str:
        given = (f"-a{name}={_as_text(value)}" for name, value in arguments.items())
        return self._run(sys.executable, "-m", "scrapy", "crawl", name, *given, "-o-:jsonl")


def _flags(options: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={_as_text(value)}" for name, value in options.items()]


def _as_text(value: object) -> str:
    return ",".join(value) if isinstance(value, list) else str(value)

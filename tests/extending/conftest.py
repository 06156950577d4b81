import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.harness import jobs
from tests.harness.stack import LACEWING, OPEN_TO_TEST_SITES, Stack, environment

SPIDERS = Path(__file__).parent / "spiders/tutorial/spiders"


class Project:
    """Lacewing under the settings in project.py, and what its components noted."""

    def __init__(self, folder, **more):
        self.folder = folder
        self._notes = folder / "notes"
        self._notes.write_text("")
        self.env = OPEN_TO_TEST_SITES | {
            "SCRAPY_SETTINGS_MODULE": "tests.extending.project",
            "NOTES": self._notes,
            "MORE_SETTINGS": json.dumps(more),
        }

    def notes(self, what, site=None):
        notes = map(json.loads, self._notes.read_text().splitlines())
        wanted = (note for note in notes if note["what"] == what)
        return [note for note in wanted if not site or note["url"].startswith(site.origin)]

    def run(self, *command):
        return subprocess.run(
            command, env=environment(self.env), cwd=self.folder, capture_output=True, text=True
        )

    def lacewing(self, *arguments):
        return self.run(*LACEWING, *arguments)

    def scrapy(self, spider, **arguments):
        given = [f"-a{name}={value}" for name, value in arguments.items()]
        return self.run(sys.executable, "-m", "scrapy", "crawl", spider, *given, "-o", "-:jsonl")


def lines_of(done):
    assert done.returncode == 0, done.stderr
    return list(map(json.loads, done.stdout.splitlines()))


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("server"))
    with closing(Stack(project.env)) as project.stack:
        yield project


@pytest.fixture(params=["scrapy", "lacewing", "api"])
def make_project(request, tmp_path):
    """A project whose `crawl` gives the result lines, by each way in."""

    def make(**more):
        project = Project(tmp_path, **more)
        if request.param == "api" and more:
            project.stack = request.getfixturevalue("make_stack")(project.env)
        elif request.param == "api":
            project = request.getfixturevalue("server")

        def crawl(url):
            if request.param == "scrapy":
                return lines_of(project.scrapy("crawl", url=url))
            if request.param == "lacewing":
                return lines_of(project.lacewing("crawl", url))
            project.job = jobs.finished(project.stack, jobs.start(project.stack, url=url))
            return jobs.results(project.stack, project.job["id"])

        project.crawl, project.job = crawl, None
        return project

    return make

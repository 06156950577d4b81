"""`lacewing sites`. tests/shipping/test_guides.py runs the tutorial as it is written."""

import json
import re
import shlex
import subprocess
import sys

from tests.command_line.conftest import lacewing
from tests.harness.site import article
from tests.harness.stack import environment
from tests.typed.conftest import OWN_SITES, ROOT

__all__ = ["lacewing"]

TUTORIAL = (ROOT / "docs/typed-tutorial.md").read_text()


def block(language):
    return re.search(f"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)[1]


def test_a_changed_spider_fails_the_tutorials_fixtures(lacewing, tmp_path, shop_origin):
    env = {
        name: value.strip('"')
        .replace("$PWD", str(tmp_path))
        .replace("http://127.0.0.1:8100", shop_origin)
        for name, value in re.findall(r"^export (\w+)=(.*)", TUTORIAL, re.MULTILINE)
    }
    new, *others = map(shlex.split, re.findall(r"^lacewing (sites .*)", TUTORIAL, re.MULTILINE))
    assert lacewing(*new, env=env).returncode == 0
    spider = tmp_path / "my-sites/garden_example/spider.py"
    spider.write_text(block("python"))
    done = [lacewing(*command, env=env) for command in others]
    assert [one.returncode for one in done] == [0, 0, 0]
    assert "2 passed, 0 failed" in done[-1].stderr

    spider.write_text(block("python").replace(".description", ".gone"))
    failed = lacewing(*others[-1], env=env)
    assert failed.returncode == 1
    assert "FAIL garden.example products-clay-trellis" in failed.stdout
    assert 'description: expected "A trellis of **clay**' in failed.stdout
    command = [sys.executable, "-m", "pytest", "my-sites"]
    tested = subprocess.run(
        command, cwd=tmp_path, env=environment({}), capture_output=True, text=True
    )
    assert "1 failed, 1 passed" in tested.stdout
    assert "product.description: expected" in tested.stdout
    assert lacewing(*others[-1], "--update", env=env).returncode == 0
    saved = json.loads((spider.parent / "fixtures/products-clay-trellis.json").read_text())
    assert saved["expected"]["data"]["product"]["description"] is None


def test_the_scaffold_works_as_it_is(lacewing, tmp_path, site):
    site["/"] = article("Front page")
    made = lacewing("sites", "new", " https://WWW.9-lives.example/about")
    assert f"export LACEWING_SITES_PATH={tmp_path / 'my-sites'}" in made.stderr
    env = {
        "LACEWING_SITES_PATH": "my-sites",
        "LACEWING_SITE_ORIGINS": f"9-lives.example={site.origin}",
    }
    recorded = lacewing("sites", "record", "9-lives.example", env=env)
    assert json.loads(recorded.stdout)["article"]["headline"] == "Front page"
    assert "already there" in lacewing("sites", "new", "9-lives.example", env=env).stderr


def test_list_shows_the_sound_sites_and_the_broken(lacewing):
    done = lacewing("sites", "list", env={"LACEWING_SITES_PATH": OWN_SITES})
    assert "orchard.example  The orchard  2.1.0" in done.stdout
    assert (done.returncode, "not ready" in done.stderr) == (1, True)

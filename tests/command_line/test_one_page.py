import json
import os
import shlex
import signal
import subprocess
import sys

import pytest

from cli import terminal
from cli.local.targets import is_url
from cli.main import main
from tests.harness.site import article
from tests.harness.stack import LACEWING, environment

PAGE = article("Café", "/next", text="Crème brûlée is served here on every day of the week.")


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.html").write_text(PAGE, encoding="utf-8")
    return tmp_path / "page.html"


def test_a_url_a_file_and_stdin_read_alike(lacewing, site, saved):
    site["/"] = PAGE
    fetched = lacewing("scrape", site.url()).stdout
    assert fetched.startswith("# Café\n\nCrème brûlée")
    assert lacewing("scrape", saved, "--url", site.url()).stdout == fetched
    assert lacewing("scrape", "-", "--url", site.url(), stdin=PAGE).stdout == fetched


def test_a_failed_fetch_gives_cause_and_cure(lacewing, site):
    result = lacewing("scrape", site.url("/missing"))
    assert (result.returncode, result.stdout) == (1, "")
    assert "404" in result.stderr
    assert "\nhint: " in result.stderr


def test_reading_a_file_loads_no_scrapy(saved):
    check = "import sys, cli.main as m; m.main(sys.argv[1:]); sys.exit('scrapy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check, "scrape", saved], env=environment({}), check=True)


def test_a_closed_pipe_ends_quietly(saved):
    pipe = subprocess.PIPE
    command = [*LACEWING, "scrape", saved]
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, env=environment({})) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_flags_are_the_apis_options(saved, capfd):
    flags = ["--formats", "text", "--formats=markdown,tables", "--no-include_links"]
    assert main(["scrape", "page.html", *flags, "--extract", '{"name": "h1"}']) == 0
    page = json.loads(capfd.readouterr().out)
    assert {"text", "markdown", "tables"} <= page.keys()
    assert "links" not in page
    assert page["extracted"] == {"name": "Café"}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("scrpe page.html", "Did you mean scrape?"),
        ("scrape", "URL|FILE|-"),
        ("scrape pgae.html", "Did you mean page.html?"),
        ("scrape .", "Is a directory"),
        ("scrape page.html --fromats text", "Did you mean --formats?"),
        ("scrape page.html --formats pdf", "--formats: Must be one of"),
        ("scrape page.html --summary-sentences 2", "Add --summary."),
        ("scrape page.html --render", "--mode applies only to a URL"),
        ("sites test --updat", "Did you mean --update?"),
        ("keys list all", "See `lacewing keys list --help`"),
        ("keys create --name Ada", "--name is for a new account, which needs --email"),
        ("crawl http://127.0.0.1:1 --limit many", "--limit: Not a valid integer"),
        ("crawl http://127.0.0.1:1 -o pages.json", "-o pages.jsonl"),
        ("crawl http://127.0.0.1:1 -o pages --summary", "Use -o FILE.jsonl"),
    ],
)
def test_a_mistake_is_named(saved, capfd, typed, message):
    assert main(typed.split()) == 2
    assert message in capfd.readouterr().err


@pytest.mark.parametrize("typed", ["", "--help", "help help"])
def test_the_overview_says_what_each_command_does(capfd, typed):
    assert main(typed.split()) == 0
    assert "  map      List a site's URLs" in capfd.readouterr().out


@pytest.mark.parametrize("name", ["serve", "worker", "scrape", "inspect", "map", "batch", "crawl"])
def test_each_command_has_help(capfd, name):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"usage: lacewing {name}" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        *(
            (name, False)
            for name in ("gone.html", "notes.md", "page.htlm", "docs/a", "./a.com", "")
        ),
        *((url, True) for url in ("example.com", "example.com/a.md", "localhost:8000", "http://a")),
    ],
)
def test_only_what_cannot_be_a_file_is_a_url(saved, target, expected):
    assert is_url(target) is expected


def test_web_text_cannot_drive_the_terminal(capfd):
    text = "a\x1b]0;title\x07b\x9b2Jc\rd"
    terminal.write(text)
    terminal.say(text)
    terminal.write_json(text)
    out, err = capfd.readouterr()
    assert (out + err).replace("\n", "").isprintable()
    assert json.loads(out.splitlines()[1]) == text


def test_inspect_shows_each_block_and_filters(saved, capfd):
    def rows(*flags):
        assert main(["inspect", "page.html", *flags]) == 0
        return [shlex.split(row) for row in capfd.readouterr().out.splitlines()[1:]]

    *table, advice = rows()
    assert [(row[1], row[4], row[5]) for row in table] == [
        ("kept", "main", "-"),
        ("kept", "main", "-"),
        ("dropped", "nav", "landmarks"),
    ]
    assert [row[0] for row in rows("--chosen", *advice[2:])] == ["3"]
    assert [row[0] for row in rows("--chosen")] == ["1", "2"]
    assert [row[0] for row in rows("--grep", "CRÈME")] == ["2"]


def test_a_signal_does_not_cut_the_output_short(tmp_path):
    (tmp_path / "long.md").write_text(text := "A line of a long page.\n\n" * 10_000)
    command, settings = [*LACEWING, "scrape", tmp_path / "long.md"], {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=environment(settings), bufsize=0
    ) as process:
        first = process.stdout.read(1)
        # Ctrl-Z and `fg`, while it waits for room in the pipe.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        assert (first + process.stdout.read()).decode().strip() == text.strip()

"""Say which of Redis, Chromium and Tesseract are missing, and how to get them."""

import os
import shlex
import shutil
import subprocess
import sys
from argparse import Namespace

from cli import terminal
from cli.flags import Parser
from cli.serving import redis_server
from crawler.browser.executable import find_chromium
from lacewing import compiled
from lacewing.problems import Code, Problem
from lacewing.reading.formats.readers.pdf.scans import INSTALL_TESSERACT
from lacewing.settings import FetchSettings


def configure(parser: Parser) -> None:
    """It has no options."""


def run(arguments: Namespace) -> int:
    status = 0
    for name, purpose, check in (
        ("Redis", "`lacewing serve`", _redis),
        ("Chromium", "pages that need JavaScript, and screenshots", _chromium),
        ("Tesseract", "scanned PDFs", _tesseract),
    ):
        try:
            terminal.write(f"ok       {name}: {check()}")
        except Problem as problem:
            status = 1
            lines = [f"missing  {name}, for {purpose}.", problem.detail, problem.hint]
            terminal.write("\n         ".join(lines))
    if compiled.is_wanted() and not compiled.is_used():
        terminal.write(
            "note     Reading is not compiled, so it is slower. Install a C compiler and Python's"
            " headers,\n         then install Lacewing again."
        )
    return status


def _redis() -> str:
    if url := os.environ.get("LACEWING_REDIS_URL"):
        redis_server.check_outside(url)
        return "the one in LACEWING_REDIS_URL"
    return _version(redis_server.find_program(), "Install it again.")


def _chromium() -> str:
    settings = FetchSettings.from_environment()
    # pipx and uv put only our own command on PATH, and not Playwright's.
    cure = (
        "Run `sudo apt install chromium`, `brew install --cask chromium` or"
        f" `{shlex.quote(sys.executable)} -m playwright install chromium`."
    )
    if program := find_chromium(settings):
        return _version(program, cure)
    if settings.chromium:
        raise _missing("LACEWING_CHROMIUM names no program.", "Correct it, or unset it.")
    raise _missing("No Chromium or Chrome is installed.", cure)


def _tesseract() -> str:
    if program := shutil.which("tesseract"):
        return _version(program, INSTALL_TESSERACT)
    raise _missing("tesseract is not on PATH.", INSTALL_TESSERACT)


def _version(program: str, cure: str) -> str:
    """A program can be there and not run, as Ubuntu's stand-in for Chromium's snap is."""
    try:
        done = subprocess.run(
            [program, "--version"], capture_output=True, text=True, errors="replace", timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _missing(f"{program} does not run: {error}", cure) from None
    first_line = (done.stdout or done.stderr).strip().partition("\n")[0]
    if done.returncode:
        raise _missing(f"{program} does not run: {first_line}", cure)
    return f"{program} ({first_line.partition(' sha=')[0].strip()})"


def _missing(cause: str, cure: str) -> Problem:
    return Problem(Code.NOT_CONFIGURED, cause, hint=cure)

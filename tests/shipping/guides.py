"""Follows a page of the manual as its reader would, from its code blocks.

- An `sh` block runs in bash, and keeps the variables of the blocks before it.
- One that ends in `lacewing serve` or `lacewing demo` is left running, as in a terminal of its own.
- A `text` block is a part of what the block before it printed. In it, `…` stands for any text.
- A `python` block is saved under the last path in backticks before it.
"""

import os
import re
import signal
import subprocess
from contextlib import ExitStack
from itertools import count

from tests.harness.waiting import wait_until

_PATIENCE_SECONDS = 60
_BLOCK = re.compile(r"(.*?)^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_SERVER = re.compile(r"lacewing (serve|demo)\b.*\n\Z")


class Reader(ExitStack):
    """`ports` has the port to use for each of the manual's, by the command that listens on it."""

    def __init__(self, folder, environment, ports):
        super().__init__()
        self.folder, self._environment, self._ports = folder, environment, ports
        self._logs = (folder / f".log-{number}" for number in count())

    def follow(self, page):
        printed = ""
        for prose, language, code in _BLOCK.findall(self._with_our_ports(page)):
            if language == "python":
                path = self.folder / re.findall(r"`([\w/-]+\.py)`", prose)[-1]
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(code)
            elif language == "text":
                parts = re.split(r"\n?…\n?", code.strip())
                assert re.search(".*".join(map(re.escape, parts)), printed, re.DOTALL), printed
            elif _SERVER.search(code):
                self._start(code)
            else:
                printed = self.run(code)

    def run(self, code):
        variables = self.folder / ".variables"
        script = f"set -ae -o pipefail\n{code}\nenv -0 > {variables}"
        shell = self._bash(script, subprocess.PIPE)
        printed = shell.communicate(timeout=_PATIENCE_SECONDS)[0]
        assert shell.returncode == 0, f"{code}\n{printed}"
        pairs = variables.read_text().rstrip("\0").split("\0")
        self._environment = dict(pair.split("=", 1) for pair in pairs)
        return printed

    def _with_our_ports(self, page):
        for command, (theirs, ours) in self._ports.items():
            if ours != theirs:
                page = page.replace(f":{theirs}", f":{ours}")
                page = re.sub(rf"(?<!`)lacewing {command}\b", rf"\g<0> --port {ours}", page)
        return page

    def _start(self, code):
        log = next(self._logs)
        shell = self._bash(code, self.enter_context(log.open("w")))
        wait_until(
            lambda: " is ready at " in log.read_text() or shell.poll() is not None,
            _PATIENCE_SECONDS,
        )
        assert shell.poll() is None, log.read_text()

    def _bash(self, script, output):
        """Whatever still runs when the reader is closed is stopped then."""
        shell = subprocess.Popen(
            ["bash", "-c", script],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.enter_context(shell)
        self.callback(lambda: shell.poll() is None and os.killpg(shell.pid, signal.SIGTERM))
        return shell

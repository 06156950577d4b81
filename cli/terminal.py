"""All that a command prints: results on stdout, the rest on stderr.

Much of it comes from the web, so none of it may carry a control character to the terminal.
"""

import re
import sys
from typing import Any

import orjson

from lacewing.problems import Problem

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f](?<!\r(?=\n))")
# JSON may hold these control characters, here in UTF-8, and DEL as they are.
_C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")


def harmless(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def write(text: str) -> None:
    """Print a result, as UTF-8 whatever the locale."""
    text = harmless(text)
    _print(text.encode(errors="replace") + (b"" if text.endswith("\n") else b"\n"))


def write_json(value: Any) -> None:
    """Print a result as one line of JSON. Escapes keep its control characters intact."""
    line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE).replace(b"\x7f", b"\\u007f")
    _print(_C1_CONTROL.sub(lambda found: b"\\u%04x" % found[0][-1], line))


def write_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        write("  ".join(map(str.ljust, row, widths)).rstrip())


def say(message: str) -> None:
    sys.stderr.write(harmless(message) + "\n")
    sys.stderr.flush()


def report(problem: Problem) -> None:
    say(f"error: {problem.detail} [{problem.code.wire_name}]")
    if problem.hint not in problem.detail:
        say(f"hint: {problem.hint}")


def _print(data: bytes) -> None:
    # Under PYTHONUNBUFFERED, a signal would cut short a write to `sys.stdout.buffer` in silence.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        stdout.write(data)

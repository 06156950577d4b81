"""The `lacewing` command: finds the subcommand, runs it, and reports its failure."""

import ast
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from cli import commands, terminal
from cli.flags import Parser
from lacewing.collector import collect_seldom
from lacewing.problems import Code, Problem, invalid
from lacewing.spelling import nearest
from lacewing.version import VERSION


def main(argv: Sequence[str] | None = None) -> int:
    # We use cores by processes. A pool of BLAS threads in each would only slow start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_seldom()
    try:
        return _dispatch(sys.argv[1:] if argv is None else argv)
    except Problem as problem:
        terminal.report(problem)
        return 2 if problem.code is Code.INVALID_PARAMETER else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        terminal.say(f"error: {subject}{error.strerror or error}.")
        return 1


def _dispatch(argv: Sequence[str]) -> int:
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    name, *rest = argv or ["--help"]
    if name in ("-h", "--help", "help"):
        if rest and rest[0] in names:
            return _dispatch([rest[0], "--help"])
        terminal.write(_overview(names))
        return 0
    if name in ("-V", "--version"):
        terminal.write(f"lacewing {VERSION}")
        return 0
    if name not in names:
        guess = f"Did you mean {meant}? " if (meant := nearest(name, names)) else ""
        raise invalid(f"There is no command {name!r}.", f"{guess}Commands: {', '.join(names)}.")
    command = import_module(f"{commands.__name__}.{name}")
    parser = Parser(prog=f"lacewing {name}", description=command.__doc__)
    command.configure(parser)
    arguments = parser.parse_strictly(rest)
    try:
        return int(command.run(arguments))
    except Problem as problem:
        if problem.code is Code.INVALID_PARAMETER:
            problem.detail = arguments.spell(problem.detail)
            if problem.hint == problem.code.hint:
                problem.hint = arguments.parser.help_hint
        problem.hint = arguments.spell(problem.hint)
        raise


def _overview(names: list[str]) -> str:
    lines = ["usage: lacewing COMMAND [options]", ""]
    for name in names:
        # Importing them all would take several times as long.
        module = ast.parse(Path(commands.__path__[0], f"{name}.py").read_bytes())
        summary = str(ast.get_docstring(module)).splitlines()[0]
        lines.append(f"  {name:<9}{summary}")
    return "\n".join([*lines, "", "`lacewing COMMAND --help` lists a command's options."])

"""Runs `lacewing` in a fork of a process that has its imports, which are most of a short run."""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

from cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "cli.local.jobs", "crawler.downloader"])


def run_forked(arguments, env, cwd, stdin):
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(stdin, "utf-8")
        process = _FORKS.Process(target=_run, args=(arguments, env, cwd, streams))
        process.start()
        process.join(100)
        process.kill()
        outputs = (path.read_text("utf-8") for path in streams[1:])
        return CompletedProcess(arguments, process.exitcode, *outputs)


def _run(arguments, env, cwd, streams):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    for descriptor, path in enumerate(streams[1:], 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    with streams[0].open() as sys.stdin:
        sys.exit(main(arguments))

"""A child of the process pool: it runs the tasks that its parent sends, and dies with it."""

import os
import pickle
import resource
import signal
import socket
import struct
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from crawler.processes.heap import return_freed_memory
from lacewing.problems import Code, Problem

LENGTH = struct.Struct("!Q")
EVENT, RETURNED, RAISED = range(3)
PARENT_CHECK_SECONDS = 0.2
# How long past its deadline a task may run before the child ends itself.
GRACE_SECONDS = 2
MAX_GROWTH_BYTES = 3 * 2**30
# A task that took this much CPU time has probably left much freed memory behind.
_LARGE_TASK_SECONDS = 0.2


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def attempt(task: Callable[..., Any], **arguments: Any) -> tuple[int, Any]:
    """`RETURNED` and the task's result, or `RAISED` and its exception."""
    try:
        return RETURNED, task(**arguments)
    except Problem as problem:
        return RAISED, problem
    except MemoryError:
        return RAISED, Problem(Code.TOO_COMPLEX, "Reading it used up the reader's memory.")
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        # A Rust panic is no `Exception`, and a future refuses to hold `StopIteration`.
        is_ordinary = isinstance(error, Exception) and not isinstance(error, StopIteration)
        fault = error if is_ordinary else RuntimeError(repr(error))
        # The traceback itself cannot cross to another process.
        fault.add_note(traceback.format_exc())
        return RAISED, fault


def with_cpu_limit(seconds: float, task: Callable[..., Any], **arguments: Any) -> Any:
    """Past the limit, the kernel ends this process."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return task(**arguments)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def serve(connection: socket.socket, parent: int) -> NoReturn:
    try:
        # Ctrl-C reaches the whole process group, and the parent decides what stops.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        exit_with(parent)
        _limit_memory()
        # What a library prints must not get in among the parent's results.
        os.dup2(2, 1)
        with connection.makefile("rb") as tasks:
            while header := tasks.read(LENGTH.size):
                started = time.process_time()
                _perform(connection, *pickle.loads(tasks.read(*LENGTH.unpack(header))))
                if time.process_time() - started > _LARGE_TASK_SECONDS:
                    return_freed_memory()
    except ConnectionError:
        pass
    except Exception:
        traceback.print_exc()
    finally:
        # A forked child must not go on into its parent's code, or run its exit handlers.
        os._exit(1)


def _limit_memory() -> None:
    """A small file may unpack to any size. Only Linux counts what is mapped against this limit."""
    with suppress(OSError, ValueError):
        pages = int(Path("/proc/self/statm").read_text().split()[5])
        limit = pages * resource.getpagesize() + MAX_GROWTH_BYTES
        resource.setrlimit(
            resource.RLIMIT_DATA, (limit, resource.getrlimit(resource.RLIMIT_DATA)[1])
        )


def _perform(
    connection: socket.socket, task: Callable[..., Any], seconds: float, is_observed: bool
) -> None:
    def observe(*event: Any) -> None:
        connection.sendall(frame((EVENT, event)))

    # The kernel delivers this even while native code keeps the watching thread from running.
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0) + GRACE_SECONDS)
    reply = attempt(task, observe=observe) if is_observed else attempt(task)
    signal.setitimer(signal.ITIMER_REAL, 0)
    connection.sendall(frame(reply))


def exit_with(parent: int) -> None:
    """From now on, end this process as soon as its parent has gone."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(PARENT_CHECK_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    serve(socket.socket(fileno=0), int(sys.argv[1]))

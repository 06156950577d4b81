"""The log of an API or worker process: a line on stderr for each event, with its request's id."""

import logging
import sys
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Any, Literal

import orjson

from lacewing.options.declare import option
from lacewing.scrubbing import scrub
from lacewing.settings import Settings

_CONTEXT: ContextVar[Mapping[str, Any]] = ContextVar("log_context", default=MappingProxyType({}))
_LEVELS = ("debug", "info", "warning", "error")


def _check_level(level: str) -> str:
    if level.lower() not in _LEVELS:
        raise ValueError(f"must be one of {', '.join(_LEVELS)}")
    return level.upper()


@dataclass(frozen=True, kw_only=True)
class LogSettings(Settings):
    log_level: str = option(
        "INFO", "The lowest level to write: debug, info, warning or error.", clean=_check_level
    )
    log_format: Literal["json", "text"] | None = option(
        None, "By default `text` on a terminal, and else `json`."
    )


def configure(process: str) -> None:
    settings = LogSettings.from_environment()
    as_text = settings.log_format == "text" if settings.log_format else sys.stderr.isatty()
    # No line shows these, and each record would look them up.
    logging.logThreads = logging.logMultiprocessing = False
    handler = logging.StreamHandler()
    handler.setFormatter(TextFormatter(process) if as_text else JsonFormatter(process))
    # Libraries stay at INFO: below that they write whole requests, headers included.
    logging.basicConfig(handlers=[handler], level=settings.log_level.replace("DEBUG", "INFO"))
    for ours in ("api", "worker", "sites", "crawler", "lacewing"):
        logging.getLogger(ours).setLevel(settings.log_level)


def working_on(**ids: str | None) -> None:
    """Put these on each line that this thread or task, and the tasks that it starts, will log."""
    _CONTEXT.set(ids)


def fields(**values: Any) -> dict[str, Any]:
    """For a logging call's `extra`."""
    return {"fields": values}


class JsonFormatter(logging.Formatter):
    def __init__(self, process: str) -> None:
        super().__init__()
        self._process = process

    def format(self, record: logging.LogRecord) -> str:
        return orjson.dumps(self.event(record)).decode()

    def event(self, record: logging.LogRecord) -> dict[str, Any]:
        event = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat("T", "milliseconds"),
            "level": record.levelname.lower(),
            "process": self._process,
            "pid": record.process,
            "logger": record.name,
            "message": _printable(record.getMessage()),
            **_CONTEXT.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            event["exception"] = _printable(self.formatException(record.exc_info))
        return {name: value for name, value in event.items() if value is not None}


class TextFormatter(JsonFormatter):
    def format(self, record: logging.LogRecord) -> str:
        event = self.event(record)
        time, level, process, message = map(event.pop, ("time", "level", "process", "message"))
        traceback = event.pop("exception", "").splitlines()
        del event["pid"], event["logger"]
        rest = (f"{name}={value}" for name, value in event.items())
        lines = [" ".join([time[11:23], level, process, message, *rest]), *traceback]
        # Text from the web may neither start a line of its own nor drive the terminal.
        return "\n  ".join(line if line.isprintable() else repr(line)[1:-1] for line in lines)


def _printable(text: str) -> str:
    return scrub(text).encode(errors="replace").decode()

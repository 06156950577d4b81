"""A form's controls, derived from the options that they set."""

import re
from dataclasses import dataclass, is_dataclass
from typing import Any, Literal, get_args, get_origin

from lacewing.monitor import MonitorScope
from lacewing.options.declare import Options
from lacewing.options.monitors import NEVER_COMPARED, MonitorOptions

_KINDS: dict[Any, str] = {bool: "switch", int: "number", Literal: "choice", dict: "json"}
# Options that refine one that a monitor refuses, and the one that has a button.
_NOT_IN_A_MONITORS_FORM = ("image", "max_image", "screenshot", "summary", "paused")


@dataclass(frozen=True)
class Control:
    kind: str
    default: Any
    description: str
    choices: tuple[str, ...]
    least: float | None
    most: float | None


def control_for(group: type[Options], name: str) -> Control:
    declared = group.declarations()[name]
    kind, choices = _kind_of(declared.type)
    return Control(
        kind=kind,
        default=declared.default,
        description=declared.description.replace("`", ""),
        choices=choices,
        least=declared.rules.least,
        most=declared.rules.most,
    )


def label_for(name: str) -> str:
    words = name.replace("_", " ").capitalize()
    return re.sub(r"(?i)\b(?:html|json|pdf|pii|url)", lambda found: found[0].upper(), words)


def _kind_of(type_: Any) -> tuple[str, tuple[str, ...]]:
    """With the values that may be chosen. A duration stays text, to be typed as `15m`."""
    if get_origin(type_) is list:
        kind, choices = _kind_of(*get_args(type_))
        return {"choice": "choices", "json": "json"}.get(kind, "list"), choices
    if type_ == dict[str, str]:
        return "headers", ()
    kind = "json" if is_dataclass(type_) else _KINDS.get(get_origin(type_) or type_, "text")
    return kind, get_args(type_) if kind == "choice" else ()


def other_monitor_options(form: str) -> dict[str, list[MonitorScope]]:
    """The options that a form's HTML has no control for, each with the scopes that take it."""
    return {
        name: [one for one in get_args(MonitorScope) if name not in MonitorOptions.foreign_to(one)]
        for name in MonitorOptions.declarations()
        if name not in ("url", "scope", *NEVER_COMPARED)
        and not name.startswith(_NOT_IN_A_MONITORS_FORM)
        and f'name="{name}"' not in form
    }

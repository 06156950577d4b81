"""A form's controls, derived from the options that they set."""

from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from lacewing.options.declare import Options

_KINDS: dict[Any, str] = {bool: "switch", int: "number", list: "list", Literal: "choice"}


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
    # A duration stays text, so that it may be typed as `15m`.
    kind = _KINDS.get(get_origin(declared.type) or declared.type, "text")
    return Control(
        kind=kind,
        default=declared.default,
        description=declared.description.replace("`", ""),
        choices=get_args(declared.type) if kind == "choice" else (),
        least=declared.rules.least,
        most=declared.rules.most,
    )

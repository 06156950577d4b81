"""How an option is declared: its default, its help text and its limits, in one place."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import MISSING, Field, dataclass, field, fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, ClassVar, NamedTuple, TypeVar, Union, get_args, get_origin

T = TypeVar("T")


class Rules(NamedTuple):
    """What loading checks. For a list, `least` and `most` count its entries."""

    least: float | None = None
    most: float | None = None
    synonyms: Sequence[str] = ()
    duration: bool = False
    secret: bool = False
    # A list's entries are prose, so text is one entry, commas and all.
    prose: bool = False
    # What a null stands for, where it is not simply "not given".
    null_means: Any = None
    clean: Callable[[Any], Any] | None = None


class Declaration(NamedTuple):
    """One option, as the flags, forms and tools that are made from it see it."""

    # Without `| None`.
    type: Any
    # MISSING if it is required.
    default: Any
    description: str
    rules: Rules


def option(default: T, description: str, **rules: Any) -> T:
    """A dataclass field with the `Rules` given by name. A `list` default is copied per instance."""
    # marshmallow-dataclass hands the inner mapping to the schema's field.
    metadata = {"metadata": {"description": description, "rules": Rules(**rules)}}
    shown = not rules.get("secret")
    if isinstance(default, list | dict):
        return field(default_factory=lambda: copy(default), metadata=metadata, repr=shown)
    return field(default=default, metadata=metadata, repr=shown)


def required(description: str, **rules: Any) -> Any:
    return option(MISSING, description, **rules)


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. Groups combine by inheritance into the flat shape of a request."""

    # Boolean shorthands: {"render": ("mode", "dynamic")} makes render=true mean mode=dynamic.
    switches: ClassVar[dict[str, tuple[str, str]]] = {}
    # The field that gathers all unknown ones, for a later step to check.
    others: ClassVar[str | None] = None

    def __post_init__(self) -> None:
        """Groups extend this to refuse options that cannot apply together."""

    @classmethod
    @cache
    def declarations(cls) -> Mapping[str, Declaration]:
        return {spec.name: _declaration(spec) for spec in fields(cls)}

    def differing_from_default(self, *names: str) -> list[str]:
        declared = self.declarations()
        return [name for name in names if getattr(self, name) != declared[name].default]


AnyOptions = TypeVar("AnyOptions", bound=Options)


def _declaration(spec: Field[Any]) -> Declaration:
    kind: Any = spec.type
    if get_origin(kind) in (Union, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
    default = spec.default if spec.default_factory is MISSING else spec.default_factory()
    return Declaration(kind, default, **spec.metadata["metadata"])

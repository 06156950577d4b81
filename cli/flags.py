"""Command-line flags, made from the option dataclasses and checked by their one loader."""

import argparse
import re
from collections.abc import Collection, Sequence
from dataclasses import MISSING, is_dataclass
from typing import Any, Literal, NoReturn, get_args, get_origin

from lacewing.options.declare import AnyOptions, Declaration, Options
from lacewing.problems import invalid
from lacewing.spelling import nearest

_PREFIX = "option:"
# What a command has in place of an option that needs a server.
_IN_PLACE_OF = {"--session": "--session-file"}
_SITES_ROUTE = re.compile(r"(?<!\S)/v1/sites(?:/DOMAIN)?(?= )")
_FIELD = re.compile(r"`(?P<quoted>\w+)(?:\[\d+\])?`|(?<= )(?P<set>\w+)=(?:true\b)?")


class Parser(argparse.ArgumentParser):
    """Reports a mistake as a problem, like any other bad input."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)
        self.help_hint = f"See `{self.prog} --help`."
        # Those of a subcommand's parser, such as that of `keys create`, win.
        self.set_defaults(parser=self, spell=self.spell)

    def spell(self, message: str) -> str:
        """A message in the API's terms (`max_depth`, mode=static) in this command's terms."""

        def as_flag(found: re.Match[str]) -> str:
            flag = _flag(found["quoted"] or found["set"])
            if flag not in self._option_string_actions:
                flag = _IN_PLACE_OF.get(flag, flag)
            if flag not in self._option_string_actions:
                return found[0]
            return flag + " " if found[0].endswith("=") else flag

        return _FIELD.sub(as_flag, _SITES_ROUTE.sub("`lacewing sites list`", message))

    def error(self, message: str) -> NoReturn:
        raise invalid(f"{message[0].upper()}{message[1:]}.", self.help_hint)

    def parse_strictly(self, argv: Sequence[str]) -> argparse.Namespace:
        arguments, unknown = self.parse_known_args([_hyphenated(word) for word in argv])
        parser: Parser = arguments.parser
        for word in unknown:
            flag = word.partition("=")[0]
            if flag.startswith("-"):
                meant = nearest(flag, parser._option_string_actions)
                hint = f"Did you mean {meant}?" if meant else parser.help_hint
                raise invalid(f"There is no option {flag}.", hint)
        if unknown:
            parser.error(f"unexpected argument {unknown[0]!r}")
        return arguments

    def add_options(
        self, kind: type[Options], title: str = "options", *, without: Collection[str] = ()
    ) -> None:
        """Add a flag for each field of `kind` that has none yet."""
        group = self.add_argument_group(title)
        for name, declared in kind.declarations().items():
            if name in without or _flag(name) in self._option_string_actions:
                continue
            group.add_argument(
                *map(_flag, (name, *declared.rules.synonyms)),
                dest=_PREFIX + name,
                help=_help(declared).replace("%", "%%"),
                **_shape(name, declared),
            )
        for name, (field, value) in kind.switches.items():
            if field not in without and _flag(name) not in self._option_string_actions:
                meaning = f"The same as {_flag(field)} {value}."
                group.add_argument(
                    _flag(name), dest=_PREFIX + name, action="store_const", const=True, help=meaning
                )


def options_from(arguments: argparse.Namespace, kind: type[AnyOptions], **more: Any) -> AnyOptions:
    """The options that the flags give, with `more` for the fields that have no flag."""
    given = {
        name.removeprefix(_PREFIX): value
        for name, value in vars(arguments).items()
        if name.startswith(_PREFIX) and value is not None
    }
    for name, value in given.items():
        if isinstance(value, list) and not kind.declarations()[name].rules.prose:
            given[name] = ",".join(value)
    if not (more or given):
        return kind()
    # Marshmallow is a fifth of the time that `lacewing scrape FILE` would take.
    from lacewing.options.schema import load

    return load(kind, more | given)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _hyphenated(word: str) -> str:
    """Lets a flag be spelled as the API spells it: --max_depth."""
    return re.sub(r"^--\w[\w-]*", lambda flag: flag[0].replace("_", "-"), word)


def _shape(name: str, declared: Declaration) -> dict[str, Any]:
    kind, inner = declared.type, get_args(declared.type)
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    if any(is_dataclass(part) or get_origin(part) is dict for part in (kind, *inner)):
        return {"metavar": "JSON"}
    if get_origin(kind) is list:
        return {"action": "append", "metavar": "TEXT" if declared.rules.prose else "A,B"}
    if get_origin(kind) is Literal:
        return {"metavar": "|".join(inner)}
    if declared.rules.duration:
        return {"metavar": "DURATION"}
    return {"metavar": "N" if kind is int else name.split("_")[-1].upper()}


def _help(declared: Declaration) -> str:
    text, default = declared.description, declared.default
    for entry in get_args(declared.type):
        if get_origin(entry) is Literal:
            text += f" Any of: {', '.join(get_args(entry))}."
    if default is MISSING or not default:
        return text
    shown = ",".join(default) if isinstance(default, list) else default
    return f"{text} Default: {'on' if default is True else shown}."

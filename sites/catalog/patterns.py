"""A URL pattern that works both ways: parameters to a URL, and a URL back to its parameters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote, unquote_plus

from lacewing.options.schema import snake_case
from lacewing.options.typed import RESERVED_NAMES
from lacewing.problems import invalid
from lacewing.spelling import nearest

Params = dict[str, str | int | None]

MAX_VALUE_LENGTH = 1000
_PLACEHOLDER = re.compile(r"\{([a-z][a-z0-9_]*)(?::(int|path))?\}")
_MATCHES = {"text": r"[^/]+", "path": r".+", "int": r"[0-9]{1,18}"}
# Punctuation that sites leave as it is, and that means nothing to a URL's path.
_PLAIN_IN_PATH = ":@!$()*,"


@dataclass(frozen=True)
class Parameter:
    kind: str
    # Its name in the query, if it stands there rather than in the path.
    key: str | None = None


class UrlPattern:
    """Such as `/wiki/{title:path}` or `/search?q={words}&page={page:int}`.

    Raises `ValueError` for a template that could not be read back in exactly one way.
    """

    def __init__(self, template: str, defaults: Params | None = None) -> None:
        self.template = template
        self.defaults = defaults or {}
        self.parameters: dict[str, Parameter] = {}
        self._path, _, query = template.partition("?")
        self._fixed: dict[str, str] = {}
        self._regex = re.compile(self._read_path(), re.DOTALL)
        for pair in filter(None, query.split("&")):
            self._read_query_pair(pair)
        self._check()

    @property
    def specificity(self) -> int:
        """Where several patterns match a URL, the one with the most fixed text wins."""
        return len(_PLACEHOLDER.sub("", self.template))

    def check(self, given: Mapping[str, Any]) -> Params:
        """A caller's values in their types, with the defaults. Raises `Problem`."""
        values: Params = {}
        for spelling, value in given.items():
            name = self._named(spelling)
            if value is not None:
                value = _typed(name, self.parameters[name], value)
                if values.setdefault(name, value) != value:
                    raise invalid(f"`{name}` is given twice, with different values.")
        for name in self.parameters:
            if name not in values and name not in self.defaults:
                raise invalid(f"The parameter `{name}` is missing.", self._listing)
        return {name: values.get(name, self.defaults.get(name)) for name in self.parameters}

    def build(self, params: Params) -> tuple[str, list[str]]:
        """The path, and the query's pairs, for checked parameters."""
        path = _PLACEHOLDER.sub(
            lambda found: _escape(str(params[found[1]]), found[2] == "path"), self._path
        )
        pairs = [
            f"{quote(parameter.key, '')}={quote(str(params[name]), '')}"
            for name, parameter in self.parameters.items()
            if parameter.key and params[name] is not None
        ]
        return path, [*(f"{quote(k, '')}={quote(v, '')}" for k, v in self._fixed.items()), *pairs]

    def match(self, path: str, pairs: list[str]) -> tuple[dict[str, str], list[str]] | None:
        """The values in a URL, and those of its query's pairs that the pattern does not know."""
        try:
            found = self._regex.fullmatch(_normal(path))
            query = {pair: _read_pair(pair) for pair in pairs}
        except UnicodeDecodeError:
            return None
        # Of `tag=a&tag=b`, the first is the parameter, and the second stays in the query.
        sent = dict(reversed(query.values()))
        if not found or any(sent.get(key) != value for key, value in self._fixed.items()):
            return None
        values = {name: unquote(value) for name, value in found.groupdict().items() if value}
        known = set(self._fixed)
        for name, parameter in self.parameters.items():
            if parameter.key:
                known.add(parameter.key)
                if value := sent.get(parameter.key):
                    values[name] = value
                elif name not in self.defaults:
                    return None
        taken = {(key, sent[key]) for key in known & sent.keys()}
        return values, [pair for pair in pairs if query[pair] not in taken]

    def _read_path(self) -> str:
        regex, position = "", 0
        path = self._path.removesuffix("/")
        for found in _PLACEHOLDER.finditer(path):
            kind = self._declare(found).kind
            regex += re.escape(_normal(path[position : found.start()]))
            may_be_empty = self.defaults.get(found[1]) == ""
            regex += f"(?P<{found[1]}>{_MATCHES[kind]}){'?' * may_be_empty}"
            position = found.end()
        return f"{regex}{re.escape(_normal(path[position:]))}/?"

    def _read_query_pair(self, pair: str) -> None:
        key, value = _read_pair(pair)
        if found := _PLACEHOLDER.fullmatch(value):
            self._declare(found, key)
        elif "{" in pair:
            raise ValueError(f"In {self.template}, a placeholder must be a whole query value.")
        else:
            self._fixed[key] = value

    def _declare(self, found: re.Match[str], key: str | None = None) -> Parameter:
        name = found[1]
        if name in self.parameters or name in RESERVED_NAMES:
            taken = "used twice" if name in self.parameters else "the name of a request option"
            raise ValueError(f"In {self.template}, `{name}` is {taken}. Rename it.")
        return self.parameters.setdefault(name, Parameter(found[2] or "text", key))

    def _check(self) -> None:
        if not self._path.startswith("/") or re.search(
            "[{}#]", _PLACEHOLDER.sub("", self.template)
        ):
            raise ValueError(
                f"{self.template!r} is no URL pattern. It begins with a slash, has no fragment,"
                " and its placeholders are {name}, {name:int} or {name:path}."
            )
        texts = [
            sum(kind != "int" for _, kind in _PLACEHOLDER.findall(segment))
            for segment in self._path.split("/")
        ]
        if max(texts) > 1 or self._path.count(":path}") > 1:
            raise ValueError(
                f"{self.template} is ambiguous. Use one text placeholder between two slashes,"
                " and one {name:path} in all."
            )
        for name, value in self.defaults.items():
            if name not in self.parameters or (value is None and not self.parameters[name].key):
                raise ValueError(f"{self.template} has no place for the default {name}={value}.")

    def _named(self, spelling: str) -> str:
        if (name := snake_case(spelling)) in self.parameters:
            return name
        meant = nearest(name, [*self.parameters, *RESERVED_NAMES])
        suggestion = f"Did you mean `{meant}`?" if meant else self._listing
        raise invalid(f"Unknown parameter `{spelling[:100]}`. {suggestion}", self._listing)

    @property
    def _listing(self) -> str:
        return f"The resource's parameters are: {', '.join(self.parameters) or 'none'}."


def _typed(name: str, parameter: Parameter, value: Any) -> str | int:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise invalid(f"`{name}` must be text or a whole number.")
    text = str(value).strip()
    if parameter.kind == "int":
        if not re.fullmatch(_MATCHES["int"], text):
            raise invalid(f"`{name}` must be a whole number, of 18 digits at most.")
        return int(text)
    if not 0 < len(text) <= MAX_VALUE_LENGTH:
        raise invalid(f"`{name}` must have 1 to {MAX_VALUE_LENGTH:,} characters.")
    # No escape keeps a server from reading these as steps to another folder.
    if not parameter.key and {".", ".."} & set(re.split(r"[/\\]", text)):
        raise invalid(f"`{name}` stands in the URL's path, so no part of it may be `.` or `..`.")
    return text


def _escape(value: str, keep_slashes: bool = False) -> str:
    return quote(value, _PLAIN_IN_PATH + "/" * keep_slashes)


def _normal(path: str) -> str:
    """One spelling for each path, whichever characters were escaped."""
    return "/".join(_escape(unquote(segment, errors="strict")) for segment in path.split("/"))


def _read_pair(pair: str) -> tuple[str, str]:
    key, _, value = pair.partition("=")
    return unquote_plus(key, errors="strict"), unquote_plus(value, errors="strict")

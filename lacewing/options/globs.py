"""Path globs as people type them."""

import re
from urllib.parse import unquote

import bracex

from lacewing.patterns import check_total_size, compiled
from lacewing.problems import invalid

MAX_GLOB_LENGTH = 1000
MAX_RANGE = 200

_ORIGIN = re.compile(r"^https?://[^/]*", re.IGNORECASE)
_REGEX_SIGNS = re.compile(r"^\^|\$$|\\[.dw/]|(?:^|/)\.[*+]")
_TOKEN = re.compile(
    r"(?P<folders>(?<![^/{,])\*{2,}/)|(?P<anything>\*{2,})|(?P<segment>(?<=/)\*(?=/|$))"
    r"|(?P<star>\*)"
    r"|(?P<range>\{(?:-?[0-9]{1,18}\.\.-?[0-9]{1,18}|[a-zA-Z]\.\.[a-zA-Z])(?:\.\.-?[0-9]{1,9})?\})"
    r"|(?P<set>\[(?>(?P<negated>[!^]))?+(?P<members>\]?+(?>\[:[a-z]+:\]|\\.|[^\]/])*+)\])|\\.|.",
    re.DOTALL,
)
_SET_SPECIAL = re.compile(r"(\[:[a-z]+:\])|\\.|[\[\]]|^-")


class PathGlob:
    """`*` stands within a segment and `**` across; `{a,b}` and `[0-9]` work as in a shell.

    A glob with no wildcard takes all that is below it too. One that starts with a wildcard or
    has no slash matches at any depth. What follows a `?` is matched against the query.
    """

    def __init__(self, typed: str) -> None:
        self.typed = typed
        text = typed.strip()
        if not text or len(text) > MAX_GLOB_LENGTH:
            raise invalid(f"A path glob has 1 to {MAX_GLOB_LENGTH:,} characters.")
        if _REGEX_SIGNS.search(text):
            raise invalid(
                f"{typed!r} looks like a regular expression, but paths are matched by globs.",
                "Write it like /blog/**: * stands within a segment, and ** across segments.",
            )
        path, has_query, query = (_ORIGIN.sub("", text) or "/**").partition("?")
        patterns = [_path_pattern(unquote(path), exact=bool(has_query))]
        if has_query:
            # A parameter matches wherever it stands in the query.
            patterns.append(_translate(f"*&{_flat(query or '*')}&*"))
        try:
            self.programs = [compiled(f"(?s){pattern}") for pattern in patterns]
        except ValueError as error:
            raise invalid(f"The glob {typed[:100]!r} cannot be used: {error}.") from None

    def matches(self, path: str, query: str = "") -> bool:
        for_path, *for_query = self.programs
        if not for_path.fullmatch(unquote(path).encode(errors="replace")):
            return False
        return not for_query or bool(query and for_query[0].fullmatch(f"&{_flat(query)}&"))


def check_globs(globs: list[str]) -> list[str]:
    check_total_size(program for glob in globs for program in PathGlob(glob).programs)
    return globs


def _flat(query: str) -> str:
    """A query has no segments, so its slashes must not stop a `*`."""
    return unquote(query).replace("/", "\x1f")


def _path_pattern(path: str, *, exact: bool) -> str:
    path = path.removeprefix("./") or "**"
    if not path.startswith("/"):
        anywhere = path.startswith("*") or "/" not in path.rstrip("/")
        path = ("/**/" if anywhere else "/") + path
    if not exact and path != "/" and "*" not in path.rstrip("/").rpartition("/")[2]:
        path = path.rstrip("/") + "/**"
    # /docs/** takes /docs itself, and /docs/* takes the folder's own page.
    if path.endswith("/**"):
        return _translate(path[:-3]) + "(?:/.*)?"
    if path.endswith("/*"):
        return _translate(path[:-1]) + "[^/]*/*"
    return _translate(path) + "/*"


def _translate(glob: str) -> str:
    """As a regular expression. Braces become alternatives: written out, they would multiply."""
    parts: list[str] = []
    # For each brace that is open: its place in `parts`, and those of its commas.
    braces: list[list[int]] = []
    for found in _TOKEN.finditer(glob):
        token = found[0]
        if token == "{":
            braces.append([len(parts)])
        elif token == "," and braces:
            braces[-1].append(len(parts))
        elif token == "}" and braces:
            opening, *commas = braces.pop()
            if commas:
                parts[opening] = "(?:"
                for comma in commas:
                    parts[comma] = "|"
                parts.append(")")
                continue
        parts.append(_meaning(found))
    return "".join(parts)


def _meaning(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "folders":
            return "(?:.*/)?"
        case "anything":
            return ".*"
        case "segment":
            return "[^/]+"
        case "star":
            return "[^/]*"
        case "range":
            return f"(?:{'|'.join(map(re.escape, _values_in(found[0])))})"
        case "set":
            members = _SET_SPECIAL.sub(
                lambda one: one[1] or re.escape(one[0][-1]), found["members"]
            )
            return f"[^/{members}]" if found["negated"] else f"[{members}]"
    return {"/": "/+", "?": "[^/]"}.get(found[0]) or re.escape(found[0][-1])


def _values_in(braces: str) -> list[str]:
    try:
        return list(bracex.expand(braces, limit=MAX_RANGE))
    except bracex.ExpansionLimitException:
        raise invalid(
            f"The range {braces} in a glob stands for more than {MAX_RANGE} values.",
            "Use * or [0-9] in its place.",
        ) from None

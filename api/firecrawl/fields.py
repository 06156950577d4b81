"""Reading the fields of a Firecrawl request, so that none is dropped without a word."""

import re
from dataclasses import dataclass, field
from typing import Any

from lacewing.options.declare import AnyOptions
from lacewing.options.schema import load
from lacewing.problems import Code, Problem, invalid
from worker.scrapes.tracking import Tracking

NO_DISGUISE = "Lacewing says who it is, from where it is; LACEWING_PROXY_URL sets proxies for all"
NO_OVERRIDE = "robots.txt is always obeyed, under Lacewing's own name"
HOSTED_ONLY = "it belongs to Firecrawl's hosted service"

# Each field that we cannot honour: why, and then the values of it that ask for nothing.
_UNSUPPORTED: dict[str, tuple[Any, ...]] = {
    "checkPromptInjection": ("the model has no tools, and is told that a page is data", False),
    "agent": ("pages are read, not explored; `lacewing mcp` serves an agent of your own",),
    "enableWebSearch": ("search first, and give the URLs that you find", False),
    "parsePDF": ("a PDF is always read, never returned as it is", True),
    "mobile": ("Lacewing passes for no device; a screenshot takes a `viewport`", False),
    "proxy": (NO_DISGUISE, "basic", "auto"),
    "location": (NO_DISGUISE,),
    # Firecrawl's defaults, which clients send unasked.
    "country": ("results are not localised", "us", "US"),
    "lang": ("results are not localised", "en"),
    "highlights": ("/v1/search has highlights", False),
    "ignoreRobotsTxt": (NO_OVERRIDE, False),
    "robotsUserAgent": (NO_OVERRIDE,),
    "skipTlsVerification": ("certificates are always checked; see SSL_CERT_FILE", False),
    "allowExternalLinks": ("a crawl stays on its site; give its pages' `links` to a batch", False),
    "deduplicateSimilarURLs": ("the spellings of one URL are always one page", True),
    "zeroDataRetention": (
        "results are stored; DELETE /v1/crawl/{id}?purge=true removes a job's",
        False,
    ),
    "appendToId": ("a batch's list is fixed when it starts; start another",),
    "minAge": ("the cache keeps only a page's latest copy; see `maxAge`", 0),
    "profile": ("/v1/sessions keeps logins",),
    "useMock": (HOSTED_ONLY,),
    "lockdown": (HOSTED_ONLY, False),
    "threatProtection": (HOSTED_ONLY,),
    "auditMetadata": (HOSTED_ONLY,),
    "enterprise": (HOSTED_ONLY,),
    "alexandria": (HOSTED_ONLY,),
    "domainTools": (HOSTED_ONLY, False),
    "toolDetail": (HOSTED_ONLY,),
}
_ABOUT_THE_CLIENT = ("origin", "integration")
_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    str: "text",
    list: "a list",
    dict: "an object",
}


def unsupported(what: str, reason: str) -> Problem:
    return invalid(f"{what[:200]} is not supported: {reason}.", "Leave it out.")


@dataclass
class Notes:
    """What a request's translation leaves for its answer."""

    warnings: list[str] = field(default_factory=list)
    tracking: Tracking | None = None


def _is_empty(value: Any) -> bool:
    return value in (None, "", [], {})


def _is_blank(value: Any) -> bool:
    """Empty, or a form's object with nothing filled in."""
    return all(map(_is_empty, value.values())) if isinstance(value, dict) else _is_empty(value)


class Fields:
    """One object of a request. What is never taken from it becomes a warning.

    An empty value asks for nothing, since forms such as n8n's send every field that they have.
    """

    def __init__(self, sent: Any, name: str = "The request", notes: Notes | None = None) -> None:
        if not isinstance(sent, dict):
            raise invalid(f"{name} must be a JSON object.")
        self.notes = notes or Notes()
        self._left: dict[str, Any] = {}
        for key, value in sent.items():
            if isinstance(value, list):
                value = [entry for entry in value if not _is_empty(entry)]
            # Masking with every default must not pass for no masking.
            if key == "redactPII" and value == {}:
                value = True
            if not _is_empty(value) and key not in _ABOUT_THE_CLIENT:
                self._left[key] = value
        self._inner: list[Fields] = []
        self._their_names: dict[str, str] = {}
        for key in [key for key in self._left if key in _UNSUPPORTED]:
            self.refuse(key, *_UNSUPPORTED[key])

    def refuse(self, name: str, reason: str, *harmless: Any) -> None:
        """Raise if the field asks for anything, as the values in `harmless` do not."""
        value = self._left.pop(name, None)
        if not _is_blank(value) and value not in harmless:
            shown = f" = {value!r}" if len(harmless) > 1 else ""
            raise unsupported(f"`{name}`{shown}", reason)

    def peek(self, name: str) -> Any:
        return self._left.get(name)

    def put(self, name: str, value: Any) -> None:
        self._left[name] = value

    def take(self, name: str, kind: type, default: Any = None) -> Any:
        value = self._left.pop(name, default)
        if kind is int and isinstance(value, float) and value.is_integer():
            return int(value)
        if value is not None and type(value) is not kind:
            raise invalid(f"`{name}` must be {_TYPE_NAMES[kind]}.")
        return value

    def seconds(self, name: str) -> float | None:
        milliseconds = self.take(name, int)
        if milliseconds is not None and milliseconds < 0:
            raise invalid(f"`{name}` must not be negative.")
        return None if milliseconds is None else milliseconds / 1000

    def renamed(self, **theirs: str) -> dict[str, Any]:
        """The fields that mean the same to us, as `ours="theirs"`. `load` checks their values."""
        self._their_names |= theirs
        return {ours: self._left.pop(name) for ours, name in theirs.items() if name in self._left}

    def inner(self, name: str, short_for: str = "") -> "Fields | None":
        """An object, which may be given as the text of its one field `short_for`."""
        value = self._left.pop(name, None)
        return None if _is_blank(value) else self._adopt(value, f"`{name}`", short_for)

    def typed(self, name: str) -> list[tuple[str, "Fields"]]:
        """A list of objects that each have a `type`, or are given as that alone."""
        given = (one for one in self.take(name, list, []) if not _is_blank(one))
        entries = [self._adopt(one, f"Each of `{name}`", "type") for one in given]
        return [(entry.take("type", str, ""), entry) for entry in entries]

    def load(self, kind: type[AnyOptions], given: dict[str, Any]) -> AnyOptions:
        """Our options, or a problem that calls the field what the caller did."""
        try:
            return load(kind, given)
        except Problem as problem:
            if problem.code is Code.INVALID_PARAMETER:
                names = {k: v for part in self._all() for k, v in part._their_names.items()}
                problem.detail, problem.hint = (
                    re.sub(r"(?<=`)(?:scrape\.)?(\w+)", lambda n: names.get(n[1], n[0]), text)
                    for text in (problem.detail, problem.hint)
                )
            raise

    def unknown(self) -> list[str]:
        return [name for part in self._all() for name in part._left]

    def warnings(self) -> list[str]:
        """Newer SDKs add fields of their own accord, so an unknown one is no error."""
        names = ", ".join(f"`{name}`" for name in self.unknown())
        unknown = [f"Lacewing does not know, and did not apply: {names[:500]}."] if names else []
        return self.notes.warnings + unknown

    def _adopt(self, value: Any, name: str, short_for: str) -> "Fields":
        is_short = short_for and isinstance(value, str)
        self._inner.append(Fields({short_for: value} if is_short else value, name, self.notes))
        return self._inner[-1]

    def _all(self) -> list["Fields"]:
        return [self, *(part for inner in self._inner for part in inner._all())]

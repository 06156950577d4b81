"""A fixture is a saved page, NAME.html, beside what its site should extract from it, NAME.json."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from os.path import commonprefix
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit
from zlib import crc32

from lacewing.problems import Problem, invalid
from lacewing.reading.source import Source
from sites.authoring import Site
from sites.describing import describe
from sites.envelopes.records import Extracted
from sites.registry import folder_of
from sites.scraping.extracting import extract

FOLDER = "fixtures"
_ABSENT = object()
_SHOWN = 60
_MAX_NAME_LENGTH = 60


@dataclass(frozen=True)
class Fixture:
    """`path` is that of the JSON file, which has `url`, `content_type` and `expected`."""

    path: Path

    @classmethod
    def all_of(cls, site: type[Site]) -> list[Self]:
        return [cls(path) for path in sorted((folder_of(site) / FOLDER).glob("*.json"))]

    @classmethod
    def for_url(cls, site: type[Site], url: str, name: str | None = None) -> Self:
        """Named after the URL, unless that name is taken by another URL's fixture."""
        folder = folder_of(site) / FOLDER
        if name:
            return cls(folder / f"{_file_name(name)}.json")
        parts = urlsplit(url)
        name = _file_name(unquote(f"{parts.path} {parts.query}"))
        fixture = cls(folder / f"{name}.json")
        if fixture.path.exists() and fixture.url != url:
            return cls(folder / f"{name}-{crc32(url.encode()):08x}.json")
        return fixture

    @property
    def page_path(self) -> Path:
        return self.path.with_suffix(".html")

    @property
    def url(self) -> str:
        return str(self._read()["url"])

    def save(self, url: str, source: Source, extracted: Extracted) -> None:
        self.path.parent.mkdir(exist_ok=True)
        body = source.body
        self.page_path.write_bytes(body.encode() if isinstance(body, str) else body)
        content_type = "text/html; charset=utf-8" if isinstance(body, str) else source.content_type
        self._write({"url": url, "content_type": content_type, "expected": vars(extracted)})

    def faults(self, site: type[Site]) -> list[str]:
        """Each way in which the site's output differs from what is expected, naming the field."""
        try:
            stored = self._read()
            return list(_differences("", stored["expected"], vars(self._extract(site, stored))))
        except Problem as problem:
            return [problem.detail]

    def update(self, site: type[Site]) -> None:
        """Expect what the site now extracts."""
        stored = self._read()
        self._write(stored | {"expected": vars(self._extract(site, stored))})

    def _extract(self, site: type[Site], stored: dict[str, Any]) -> Extracted:
        if not self.page_path.is_file():
            raise invalid(f"{self.page_path} is missing.", "Record the fixture again.")
        source = Source(
            body=self.page_path.read_bytes(),
            url=stored["expected"].get("url", stored["url"]),
            content_type=stored.get("content_type"),
        )
        return extract(site(), source, describe(site).entry.address_at(stored["url"]))

    def _read(self) -> dict[str, Any]:
        try:
            stored = json.loads(self.path.read_bytes())
        except ValueError as error:
            raise invalid(f"{self.path} is not valid JSON: {error}.", "Correct it.") from None
        match stored:
            case {"url": str(), "expected": dict()}:
                return dict(stored)
        raise invalid(f"{self.path} lacks `url` or `expected`.", "Record the fixture again.")

    def _write(self, stored: dict[str, Any]) -> None:
        self.path.write_text(json.dumps(stored, indent=2, ensure_ascii=False) + "\n", "utf-8")


def owner_of(fixture: Fixture, sites: list[type[Site]]) -> type[Site]:
    """One folder may hold several sites."""
    if sites[1:]:
        return next((site for site in sites if describe(site).entry.owns(fixture.url)), sites[0])
    return sites[0]


def _file_name(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))[:_MAX_NAME_LENGTH] or "home"


def _differences(field: str, expected: Any, got: Any) -> Iterator[str]:
    if isinstance(expected, dict) and isinstance(got, dict):
        for name in expected | got:
            inner = f"{field}.{name}".removeprefix(".").removeprefix("data.")
            yield from _differences(inner, expected.get(name, _ABSENT), got.get(name, _ABSENT))
    elif isinstance(expected, list) and isinstance(got, list):
        for index, pair in enumerate(zip_longest(expected, got, fillvalue=_ABSENT)):
            yield from _differences(f"{field}[{index}]", *pair)
    elif expected != got:
        are_texts = isinstance(expected, str) and isinstance(got, str)
        start = max(0, len(commonprefix([expected, got])) - _SHOWN // 2) if are_texts else 0  # noqa: RUF071
        yield f"{field}: expected {_show(expected, start)}, got {_show(got, start)}"


def _show(value: Any, start: int) -> str:
    if value is _ABSENT:
        return "nothing"
    shown = json.dumps("…" + value[start:] if start else value, ensure_ascii=False)
    return shown if len(shown) <= _SHOWN else shown[:_SHOWN] + "…"

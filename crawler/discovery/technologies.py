"""What a site is built with, from the marks that its tools leave in markup and headers."""

import math
import re
from collections.abc import Mapping
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from crawler.discovery.signatures import IMPLIED, TECHNOLOGIES
from lacewing.reading.source import Source

# A generator tag or a header is a statement; a file's name or an attribute could be chance.
_STATED, _MARKED, _LOADED = 0.95, 0.85, 0.75
_MAX_QUOTED = 120
_ASSET_LINKS = "link[rel~=stylesheet i], link[rel=modulepreload i]"

# The weight of each sign that was found, and its description.
Evidence = list[tuple[float, str]]


def detect_technologies(source: Source, headers: Mapping[str, str]) -> list[dict[str, Any]]:
    """Surest first. A page that only writes about a technology does not count as using it."""
    is_html = "html" in (source.content_type or "html").lower()
    evidence = _evidence(LexborHTMLParser(source.body if is_html else ""), headers)
    for name, base in IMPLIED.items():
        if evidence[name]:
            evidence[base].append((_LOADED, f"{name} is built on it"))
    found: list[dict[str, Any]] = [
        {
            "name": name,
            "category": TECHNOLOGIES[name].category,
            "confidence": min(0.99, round(1 - math.prod(1 - weight for weight, _ in signs), 2)),
            "evidence": [text for _, text in signs],
        }
        for name, signs in evidence.items()
        if signs
    ]
    return sorted(found, key=lambda technology: -technology["confidence"])


def _evidence(tree: LexborHTMLParser, headers: Mapping[str, str]) -> dict[str, Evidence]:
    def values(selector: str, attribute: str) -> list[str]:
        return [node.attributes.get(attribute) or "" for node in tree.css(selector)]

    # Evidence is shown to users, and a cookie is a secret.
    lines = [f"{name.lower()}: {value}" for name, value in headers.items()]
    lines = [line for line in lines if not line.startswith("set-cookie:")]
    generators = values("meta[name=generator i]", "content")
    assets = values("script", "src") + values(_ASSET_LINKS, "href")
    evidence: dict[str, Evidence] = {name: [] for name in TECHNOLOGIES}
    for name, signs in TECHNOLOGIES.items():
        for weight, label, pattern, texts in (
            (_STATED, "generator", signs.generator, generators),
            (_STATED, "header", signs.header, lines),
            (_LOADED, "loads", signs.asset, assets),
        ):
            if pattern and (text := next(filter(re.compile(pattern, re.I).search, texts), None)):
                evidence[name].append((weight, f"{label} {text[:_MAX_QUOTED]}"))
        if signs.selector and tree.css_first(signs.selector):
            evidence[name].append((_MARKED, f"markup matches {signs.selector}"))
    return evidence

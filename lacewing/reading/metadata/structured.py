"""JSON-LD, microdata, OpenGraph and RDFa, through extruct."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

import orjson

from lacewing.reading.metadata.declared import is_json_ld, unwrap_json

_UNNAMED_ITEMS = "//body//*[@typeof][not(@about or @resource or @href or @src)]"
# Outside a vocabulary, a `rel` such as "nofollow" states nothing.
_RDFA_NODES = (
    "//*[self::base or @property or @typeof or @rev or @rel[$has_vocabulary"
    " or contains(., ':') or contains(., 'license') or contains(., 'describedby')]]"
)
# extruct takes time by the square of this depth.
_MAX_ITEM_DEPTH = 30
_TOO_DEEP_ITEMS = f"//*[@itemscope][ancestor::*[@itemscope][{_MAX_ITEM_DEPTH}]]"
_BLANK = "urn:lacewing:blank:"
# lxml reads these characters, but refuses to be given them.
_NOT_XML = dict.fromkeys({*range(0x20), 0xFFFE, 0xFFFF} - set(b"\t\n\r"), " ")


def read_structured_data(html: str, base_url: str | None) -> tuple[dict[str, Any], list[str]]:
    """The items of each syntax, and a warning for each part that could not be read."""
    # extruct brings lxml and rdflib, which take a third of a second to load.
    import extruct
    from extruct.xmldom import XmlDomHTMLParser
    from lxml.html import document_fromstring

    parser = XmlDomHTMLParser(encoding="UTF-8", huge_tree=True)
    # The last tag gives lxml an element even when the page has none.
    root = document_fromstring(f"{html}<p></p>".encode(errors="ignore"), parser)
    warnings = [
        f"structured_data: only the start of the page could be read ({error.message})."
        for error in parser.error_log.filter_from_fatals()
    ][:1]

    def attempt(part: str, extract: Callable[..., Any], *arguments: Any) -> list[Any]:
        try:
            # The round trip refuses what no interface could send on, such as endless nesting.
            items: list[Any] = orjson.loads(orjson.dumps(list(extract(*arguments))))
        except Exception as error:  # Each parser under extruct fails in ways of its own.
            warnings.append(f"structured_data: {part} could not be read ({error}).")
            return []
        return items

    json_ld = []
    scripts = [script for script in root.iter("script") if is_json_ld(script.get("type"))]
    for number, script in enumerate(scripts, 1):
        script.set("type", "application/ld+json")
        script.text = unwrap_json(script.text or "").translate(_NOT_XML)
        extractor = extruct.JsonLdExtractor()
        json_ld += attempt(f"JSON-LD block {number}", extractor.extract_items, script)

    base = base_url or ""
    return {
        "json-ld": json_ld,
        "microdata": attempt("microdata", _microdata, extruct.MicrodataExtractor(), root, base),
        "opengraph": attempt("OpenGraph", extruct.OpenGraphExtractor().extract_items, root),
        "rdfa": attempt("RDFa", _rdfa, extruct.RDFaExtractor(), root, base),
    }, warnings


def _microdata(extractor: Any, root: Any, base_url: str) -> Any:
    if root.xpath(_TOO_DEEP_ITEMS):
        raise ValueError(f"its items nest more than {_MAX_ITEM_DEPTH} deep")
    return extractor.extract_items(root, base_url)


def _rdfa(extractor: Any, root: Any, base_url: str) -> Any:
    """Fetches nothing, since extruct leaves vocabulary expansion off."""
    _prune_to_rdfa(root)
    # ARIA roles count as RDFa, and would bury the page's data.
    for node in root.xpath("//*[@role]"):
        del node.attrib["role"]
    # Unnamed items get random names, and a random order, unless they are named first.
    for number, node in enumerate(root.xpath(_UNNAMED_ITEMS)):
        node.set("resource", f"{_BLANK}{number:05}")
    items = sorted(extractor.extract_items(root, base_url), key=lambda item: item.get("@id", ""))
    return orjson.loads(orjson.dumps(items).replace(_BLANK.encode(), b"_:b"))


def _prune_to_rdfa(root: Any) -> None:
    """Removes the branches with no RDFa in them, since its parser spends long on every element."""
    marked = set(root.xpath(_RDFA_NODES, has_vocabulary=root.xpath("boolean(//@vocab)")))
    needed: set[Any] = set()
    for node in marked:
        needed.update(list(takewhile(lambda above: above not in needed, node.iterancestors())))
    pending = [root]
    while pending:
        if (node := pending.pop()) in marked:
            continue
        if node in needed or node is root:
            pending += node
        else:
            node.getparent().remove(node)

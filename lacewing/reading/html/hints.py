"""What a page tells a crawler besides its `<a>` links: other ways on, and what to leave alone."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Final
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Document
from lacewing.reading.html.addresses import MAX_LINK_TEXT, WEB_SCHEMES, Resolver
from lacewing.reading.source import CrawlHints

# One selector, since each costs a pass over the tree.
_SELECTOR: Final = (
    "select, [onclick], tr[data-href], a:is([href^='javascript:'], [hreflang], [data-method],"
    " [data-turbo-method], [data-confirm], [data-turbo-confirm]), iframe, object, embed"
)
_SERIES: Final = frozenset({"next", "prev", "previous"})
_PAGE_FILE: Final = r"""[^\s'"<>]{1,2000}?\.(?:[sx]?html?|pdf)(?:[?#][^\s'"]{0,2000})?"""
# A whole string that a script goes to, or that names a page. Part of a sum is no URL.
_SCRIPT_TARGET: Final = re.compile(
    r"(?:\blocation(?:\.href)?\s*=|\b(?:location\.(?:assign|replace)|window\.open)\s*\()"
    r"""\s*(['"])(?P<opened>[^'"]{1,2000})\1(?!\s*\+)"""
    rf"""|[(,]\s*(['"])(?P<named>{_PAGE_FILE})\3\s*[,)]"""
)
_ACTS: Final = re.compile(r"confirm\s*\(|submit\s*\(|\b(?:post|ajax|fetch)\s*\(", re.IGNORECASE)
_IS_PAGE_FILE: Final = re.compile(_PAGE_FILE).fullmatch
_WRITTEN_LINK: Final = re.compile(
    r"""<a\s[^<>]{0,500}?href=['"]?([^\s'"<>]{1,2000})""", re.IGNORECASE
)
_GOES_TO_VALUE: Final = re.compile(
    r"(?:location(?:\.href)?\s*=|open\s*\()[^+;'\"]{0,200}\.value(?!\s*\+)"
)
_TEXT_LINK: Final = re.compile(
    r"(?<!\w)\[(?P<text>[^\[\]\n]{0,300})\]\((?P<target>[^\s()<>]{1,2000})(?:\)| \")"
    r"|^[-* \t]{0,8}(?P<bare>https?://[^\s<>]{1,2000})$",
    re.MULTILINE,
)


def find_hints(document: Document) -> CrawlHints:
    hints, resolver = CrawlHints(), Resolver(document.base_url)
    for written, text in _other_links(document, hints, resolver):
        if (url := resolver[written]).startswith(WEB_SCHEMES) and url not in document.links:
            hints.links.setdefault(url, " ".join(text.split())[:MAX_LINK_TEXT])
    for meta in document.declared.elements["meta"]:
        if (content := meta.attrs.get("content")) and "no" in content.lower():
            name = (meta.attrs.get("name") or "").strip().lower()
            hints.meta[name] = f"{hints.meta.get(name, '')},{content}"
    declared = document.declared
    hints.has_router = any("hashchange" in script.text() for script in declared.scripts)
    if declared.scripts and (hints.has_router or document.source.rendering):
        _note_fragments(document, hints)
    return hints


def _other_links(
    document: Document, hints: CrawlHints, resolver: Resolver
) -> Iterator[tuple[str, str]]:
    """Each URL as written, with its text. Notes in `hints` what the markup says of a link."""
    if document.body.verbatim and document.body.media_type == "text/plain":
        # Servers send llms.txt, and often the Markdown files that it lists, as plain text.
        for link in _TEXT_LINK.finditer(document.body.verbatim):
            yield link["target"] or link["bare"], link["text"] or ""
    for element in (*document.declared.elements["link"], *document.tree.css(_SELECTOR)):
        attributes = element.attributes
        href, language = attributes.get("href") or "", attributes.get("hreflang")
        if href and language:
            hints.languages.setdefault(resolver[href], []).append(language.strip())
        if element.tag == "link":
            is_page = "html" in (attributes.get("type") or "html")
            relations = (attributes.get("rel") or "").lower().split()
            if is_page and (language or not _SERIES.isdisjoint(relations)):
                yield href, attributes.get("title") or ""
        elif element.tag == "select":
            yield from _jump_menu(element)
        elif element.tag in ("iframe", "object", "embed"):
            yield from _framed(element.tag, attributes)
        elif _acts(attributes):
            hints.actions.add(resolver[href])
        elif target := _target_of(element.tag, attributes):
            # Other elements can nest, and the text of each would be read again and again.
            yield target, element.text(deep=element.tag in ("a", "button"))


def _framed(tag: str, attributes: dict[str, str | None]) -> Iterator[tuple[str, str]]:
    """A frame that loads late or is written in place, or a page shown as an object."""
    target = attributes.get("data") or attributes.get("src") or ""
    if tag == "iframe":
        if late := attributes.get("data-src"):
            yield late, attributes.get("title") or ""
        for link in _WRITTEN_LINK.finditer(attributes.get("srcdoc") or ""):
            yield unescape(link[1]), ""
    elif attributes.get("type") == "text/html" or _IS_PAGE_FILE(target):
        yield target, ""


def _acts(attributes: dict[str, str | None]) -> bool:
    """Whether a click on the element is meant to change something."""
    method = attributes.get("data-method") or attributes.get("data-turbo-method") or "get"
    asks = "data-confirm" in attributes or "data-turbo-confirm" in attributes
    return asks or method.lower() != "get" or "confirm(" in (attributes.get("onclick") or "")


def _target_of(tag: str | None, attributes: dict[str, str | None]) -> str | None:
    """Where a click goes. On anything but a table's row, `data-href` is mostly for a request."""
    if tag == "tr" and (target := attributes.get("data-href")):
        return target
    href = attributes.get("href") or ""
    script = f"{attributes.get('onclick') or ''};{href if href.startswith('javascript:') else ''}"
    if not _ACTS.search(script) and (found := _SCRIPT_TARGET.search(script)):
        return found["opened"] or found["named"]
    return None


def _jump_menu(menu: LexborNode) -> Iterator[tuple[str, str]]:
    """The options that are URLs. A form's field may hold a path that is none, such as /dev/sda."""
    handler = menu.attrs.get("onchange") or ""
    if _ACTS.search(handler):
        return
    are_urls, is_field = _GOES_TO_VALUE.search(handler), not handler and "name" in menu.attrs
    for option in menu.css("option[value]"):
        value = (option.attrs.get("value") or "").strip()
        is_path = value.startswith(("/", "./", "../", "?")) and not is_field
        if (
            is_path
            or value.startswith(WEB_SCHEMES)
            or _IS_PAGE_FILE(value)
            or (are_urls and re.search("[/.?]", value))
        ):
            yield value, option.text()


def _note_fragments(document: Document, hints: CrawlHints) -> None:
    names = {"top"}
    for element in document.tree.css("[id], a[name]"):
        name = element.id or element.attrs.get("name") or ""
        names.add(name)
        if element.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
            hints.headings.add(name)
    own = (document.source.url or "").partition("#")[0]
    for url in document.links:
        address, _, fragment = url.partition("#")
        is_name = fragment[:1].isalnum()
        if address == own and is_name and names.isdisjoint((fragment, unquote(fragment))):
            hints.loose_fragments.add(url)

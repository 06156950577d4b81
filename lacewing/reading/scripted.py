"""Pages that have some text, but whose content plainly arrives by script."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Block, Document
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.html.hidden import hidden_parts
from lacewing.reading.html.own_text import BOILERPLATE, own_blocks, own_weight
from lacewing.reading.metadata.declared import is_json_ld
from lacewing.reading.refusals import ScriptShell, is_placeholder
from lacewing.reading.refusals.shells import APP_ROOTS
from lacewing.reading.refusals.view import PageView
from lacewing.urls import origin_of

# Lengths of text.
_LEAST_UNSHOWN = 300
_MAX_INTRODUCTION = 600
_FILLED_BY_SCRIPT = f"{APP_ROOTS}, router-outlet, [role=main], [aria-busy=true], [hx-trigger~=load]"
_CONTAINERS = ":is(div, section, article, ul, ol, table, tbody, p)[id]"
_MOST_CONTAINERS = 50
_MOST_ELEMENTS = 2000
_MOST_SCRIPT_READ = 500_000
_MOST_SENTENCES = 2000
_NO_SIZE = ("0", "1")
_WIDGET = re.compile(r"icon|button|logo|player|video|chat|cookie|consent|announcer|^amp-|\bads?\b")
# Twelve words or more with no sign of code, or a long run in a script that has no spaces.
_SENTENCE = re.compile(
    r"(?:(?<=[\"'`>])|(?<=\\n)|(?<=u003e))"
    r"(?>[^\s\"<>{}=;\\()|&]{1,30}+ ){11,}+[^\s\"<>{}=;\\]++|[\u3001-\u9fff\uff0c]{40,}"
)
_WRITES = re.compile(
    r"\.(?:inner(?:HTML|Text)|textContent)\s*\+?=[^=]|insertAdjacentHTML|attachShadow"
    r"|document\.write|createElement\(['\"](?:p|li|tr|h\d|article)['\"]|\)\.(?:html|append)\("
)
_FETCHES = re.compile(r"\bfetch\(|XMLHttpRequest|\$\.(?:ajax|get)|axios|WebSocket|EventSource")
_TEMPLATE = re.compile(r"\{\{ ?[\w.$]+ ?(?:\|[^}]{1,40})?\}\}")
_ROUTE = re.compile(r"#!?/.")


class PartlyScripted(ScriptShell):
    """A page that is worth rendering, and is still of use if it cannot be."""


def awaits_scripts(document: Document) -> bool:
    has_scripts = bool(document.declared.scripts)
    if not (document.body.is_html and (has_scripts or document.tree.tags("iframe"))):
        return False
    if (own := own_blocks(document.blocks)) is None:
        return False
    content, length = PageView(document).visible_content, sum(len(block.text) for block in own)
    if _has_own_frame(document, content):
        return True
    if not has_scripts:
        return False
    if any(_stands_in(block) or _is_template(block) for block in own):
        return True
    if any(map(_is_empty, content.css(_FILLED_BY_SCRIPT))):
        return True
    if _hides_its_text(document, length) or _carries_more_text(document, length):
        return True
    is_short = length <= _MAX_INTRODUCTION
    if is_short and _has_empty_component(content):
        return True
    is_bare = all(block.kind == "heading" for block in own)
    if is_bare and any(map(_is_empty, content.css(_CONTAINERS)[:_MOST_CONTAINERS])):
        return True
    code = document.declared.code
    if not _WRITES.search(code):
        return False
    fetches = bool(_FETCHES.search(code))
    if is_short and (fetches or "attachShadow" in code):
        return True
    empty = filter(_is_empty, content.css(_CONTAINERS)[:_MOST_CONTAINERS])
    is_filled = any(re.search(rf"\b{re.escape(node.id or '')}\b", code) for node in empty)
    return is_filled and (is_short or fetches)


def is_script_route(document: Document) -> bool:
    """Whether the URL's fragment names a view. The server never sees a fragment."""
    return bool(document.declared.scripts and _ROUTE.search(document.source.url or ""))


def keeping_route(asked: str, landed: str, *, any_fragment: bool = False) -> str:
    """Where a redirect lands, with the view that was asked for, as a browser would have it."""
    route = re.search("#", asked) if any_fragment else _ROUTE.search(asked)
    return landed + asked[route.start() :] if route and "#" not in landed else landed


def _has_own_frame(document: Document, content: LexborNode) -> bool:
    """Only a frame of the page's own origin can be read."""
    resolver, origin = Resolver(document.base_url), origin_of(document.source.url or "")
    for frame in content.css("iframe"):
        attributes = frame.attributes
        if attributes.get("width") in _NO_SIZE or attributes.get("height") in _NO_SIZE:
            continue
        source = attributes.get("src")
        if attributes.get("srcdoc") or (source and resolver[source].startswith(f"{origin}/")):
            return True
    return False


def _hides_its_text(document: Document, length: int) -> bool:
    """Whether most of its text is hidden in one place, where a script may show it."""
    return any(
        own_weight(document.blocks[node.start : node.end]) > max(2 * length, _LEAST_UNSHOWN)
        for node in hidden_parts(document)
        if node.landmark not in BOILERPLATE and node.tag != "noscript"
    )


def _carries_more_text(document: Document, length: int) -> bool:
    """Whether its scripts and templates hold far more sentences than it shows."""
    shown = "".join(block.text for block in document.blocks)
    scripts = document.declared.elements["script"]
    data = [one.text() for one in scripts if not is_json_ld(one.attrs.get("type") or "")]
    data += [one.html or "" for one in document.tree.tags("template")]
    sentences = {found for text in data for found in _SENTENCE.findall(text[:_MOST_SCRIPT_READ])}
    unshown = (one for one in islice(sentences, _MOST_SENTENCES) if one[:40] not in shown)
    return sum(map(len, unshown)) > max(2 * length, _LEAST_UNSHOWN)


def _has_empty_component(content: LexborNode) -> bool:
    """A custom element draws its text in a shadow root, around whatever is slotted into it."""
    return any(
        "-" in (node.tag or "-")[1:]
        and not _WIDGET.search(node.tag or "")
        and (_is_empty(node) or node.css_first("[slot]"))
        and not node.css_first("slot")
        for node in islice(content.traverse(), _MOST_ELEMENTS)
    )


def _stands_in(block: Block) -> bool:
    """A link that says "Loading" names another page."""
    return block.link_chars < len(block.text) and is_placeholder(block.text)


def _is_template(block: Block) -> bool:
    """A field that a script has yet to fill in. In code, it is what the page is about."""
    is_code = block.kind == "code" or any(mark[0] == "code" for mark in block.marks)
    return not is_code and block.kind != "table" and bool(_TEMPLATE.search(block.text))


def _is_empty(node: LexborNode) -> bool:
    return not (node.text(strip=True) or node.css_first("img, iframe, video, canvas, input"))

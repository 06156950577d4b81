"""Pages that have some text, but whose content plainly arrives by script."""

import re

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Block, Document
from lacewing.reading.refusals import ScriptShell, is_placeholder
from lacewing.reading.refusals.shells import APP_ROOTS
from lacewing.reading.refusals.view import content_of

# Lengths of a page's own text. Past the first, whatever a script adds is taken for a widget.
_MAX_BESIDE_SCRIPTED = 1500
_MAX_INTRODUCTION = 600
_BOILERPLATE = frozenset({"nav", "header", "footer", "aside", "dialog", "form"})
_FILLED_BY_SCRIPT = f"{APP_ROOTS}, router-outlet, [role=main], [aria-busy=true], [hx-trigger~=load]"
_CONTAINERS = ":is(div, section, article, ul, ol, table, tbody, p)[id]"
_MOST_CONTAINERS = 50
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
    if not (document.declared.scripts and document.body.is_html):
        return False
    if (own := _own_blocks(document.blocks)) is None:
        return False
    if any(_stands_in(block) or _is_template(block) for block in own):
        return True
    content = content_of(document.tree)
    if any(map(_is_empty, content.css(_FILLED_BY_SCRIPT))):
        return True
    is_bare = all(block.kind == "heading" for block in own)
    if is_bare and any(map(_is_empty, content.css(_CONTAINERS)[:_MOST_CONTAINERS])):
        return True
    code = document.declared.code()
    if not _WRITES.search(code):
        return False
    is_short = sum(len(block.text) for block in own) <= _MAX_INTRODUCTION
    fetches = bool(_FETCHES.search(code))
    if is_short and fetches:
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


def _own_blocks(blocks: list[Block]) -> list[Block] | None:
    """The blocks outside menus and the like, or None if they make a page by themselves."""
    own, length = [], 0
    for block in blocks:
        if not (block.node.hidden or block.node.landmark in _BOILERPLATE):
            length += len(block.text) - block.link_chars
            if length > _MAX_BESIDE_SCRIPTED:
                return None
            own.append(block)
    return own


def _stands_in(block: Block) -> bool:
    """A link that says "Loading" names another page."""
    return block.link_chars < len(block.text) and is_placeholder(block.text)


def _is_template(block: Block) -> bool:
    """A field that a script has yet to fill in. In code, it is what the page is about."""
    is_code = block.kind == "code" or any(mark[0] == "code" for mark in block.marks)
    return not is_code and block.kind != "table" and bool(_TEMPLATE.search(block.text))


def _is_empty(node: LexborNode) -> bool:
    return not (node.text(strip=True) or node.css_first("img, iframe, video, canvas, input"))

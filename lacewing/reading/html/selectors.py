"""The selectors that include, keep and exclude: the user's word on what the content is."""

from dataclasses import replace

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from lacewing.options.reading import ReadingOptions
from lacewing.problems import Code
from lacewing.reading.blocks import Document
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.html.hidden import reveal_hidden_page
from lacewing.reading.html.matched_blocks import locate
from lacewing.reading.html.roles import MEASURED, role_of
from lacewing.reading.html.walker import walk
from lacewing.reading.source import EmptyPage

# These hide nothing from a user who asks for the element by name.
_HIDING_ATTRIBUTES = ("hidden", "style", MEASURED)


def has_selectors(options: ReadingOptions) -> bool:
    return bool(options.include_selectors or options.keep_selectors or options.exclude_selectors)


def apply_selectors(document: Document, options: ReadingOptions) -> Document:
    """The document without what is excluded, and knowing what is included. Exclusion wins."""
    if not has_selectors(options):
        return document
    tree = _copy_of(document.tree)
    warnings = list(document.warnings)
    # All are matched before anything is removed, since a selector may count siblings.
    included = _matches(tree, "include_selectors", options.include_selectors, warnings)
    kept = _matches(tree, "keep_selectors", options.keep_selectors, warnings)
    excluded = _matches(tree, "exclude_selectors", options.exclude_selectors, warnings)
    _remove(excluded)
    resolver = Resolver(document.base_url)
    controls = [] if excluded else document.controls
    blocks = walk(tree.root, resolver, options, controls) if excluded else document.blocks
    narrowed = replace(document, blocks=blocks, warnings=warnings, controls=controls)
    reveal_hidden_page(narrowed)
    if options.include_selectors or kept:
        _keep_only(tree, included + kept)
        matched = walk(tree.root, resolver, options)
        matched = [block for block in matched if not block.node.hidden] or matched
        if options.include_selectors:
            narrowed.included = matched
        else:
            ends = (end for _, end in locate(blocks, matched))
            narrowed.also_kept = frozenset(blocks[end - 1] for end in ends if end)
    is_optional = document.source.may_match_nothing and bool(blocks)
    if not (blocks if narrowed.included is None else narrowed.included or is_optional):
        raise EmptyPage(
            Code.EMPTY,
            " ".join(["The selectors leave nothing of the page.", *warnings]),
            hint="Check the selectors against `raw_html`. If scripts add the part that you want,"
            " use mode=dynamic.",
            target_status=document.source.status,
        )
    return narrowed


def without_excluded(document: Document, options: ReadingOptions) -> Document:
    """`apply_selectors` leaves the tree whole. This prunes it too."""
    if not options.exclude_selectors:
        return document
    tree = _copy_of(document.tree)
    _remove(_matches(tree, "exclude_selectors", options.exclude_selectors, []))
    return replace(document, tree=tree)


def _remove(elements: list[LexborNode]) -> None:
    for element in elements:
        if element.tag == "html":
            element.inner_html = ""
        else:
            element.decompose(recursive=False)


def _copy_of(tree: LexborHTMLParser) -> LexborHTMLParser:
    try:
        return tree.clone()
    except SelectolaxError:
        # Lexbor cannot copy a doctype that has only a SYSTEM identifier.
        return LexborHTMLParser(tree.html or "", options=LexborDocumentOptions.WO_EVENTS)


def _matches(
    tree: LexborHTMLParser, option: str, selectors: list[str], warnings: list[str]
) -> list[LexborNode]:
    found: dict[int, LexborNode] = {}
    for selector in selectors:
        elements = tree.css(selector)
        found.update((element.mem_id, element) for element in elements)
        if not elements:
            warnings.append(f"{selector!r} in `{option}` matches nothing.")
    return list(found.values())


def _keep_only(tree: LexborHTMLParser, included: list[LexborNode]) -> None:
    """Prune all but these elements. Their ancestors stay, so a row is still in its table."""
    wanted = {element.mem_id for element in included}
    on_path: set[int] = set()
    for match in included:
        element: LexborNode | None = match
        while element and element.mem_id not in on_path:
            on_path.add(element.mem_id)
            element = element.parent
    pending = [tree.root] if tree.root else []
    while pending:
        element = pending.pop()
        _unhide(element)
        if element.mem_id in wanted:
            continue
        for child in list(element.iter(include_text=True)):
            if child.mem_id in on_path:
                pending.append(child)
                # Inline matches that were apart must not run together.
                child.insert_after(tree.create_node("p"))
            else:
                child.decompose(recursive=False)


def _unhide(element: LexborNode) -> None:
    attributes = element.attrs
    for name in _HIDING_ATTRIBUTES:
        if name in attributes:
            del attributes[name]
    if role_of(attributes.get("class")) in ("hidden", "clutter"):
        del attributes["class"]

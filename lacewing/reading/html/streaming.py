"""Puts the parts of a page that React streamed late where its script would put them.

The server sends a fallback after `<template id="B:0">`, or a bare `<template id="P:0">`, and later
the real content in a hidden element with the id `S:0`.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_SLOT = re.compile(r"(.*)[BP]:([0-9a-f]+)").fullmatch
_DEEPEST = 20
_SLOTS = "template[id*=':']"


def place_streamed_segments(tree: LexborHTMLParser) -> None:
    awaited = set(map(_segment_id, tree.css(_SLOTS)))
    segments = {node.id: node for node in tree.css("body [id*='S:']") if node.id in awaited}
    for segment in segments.values():
        segment.decompose(recursive=False)
    # From the outside in, so that nothing is copied twice.
    slots = tree.css(_SLOTS)
    while slots and segments:
        slot = slots.pop()
        if not (content := segments.pop(_segment_id(slot), None)):
            continue
        _remove_fallback(slot)
        for child in content.iter(include_text=True):
            slot.insert_before(child)
            if (copy := slot.prev) and copy.is_element_node:
                slots += copy.css(_SLOTS)


def _segment_id(slot: LexborNode) -> str:
    match = _SLOT(slot.id or "")
    return f"{match[1]}S:{match[2]}" if match else ""


def _remove_fallback(slot: LexborNode) -> None:
    """It runs to the comment that closes the boundary, and may hold boundaries of its own."""
    opening = slot.prev.comment_content if slot.prev and slot.prev.is_comment_node else None
    if "B:" not in (slot.id or "") or not (opening or "").startswith("$"):
        return
    fallback: list[LexborNode] = []
    depth, node = 1, slot.next
    while node and depth < _DEEPEST:
        if node.is_comment_node:
            comment = node.comment_content or ""
            depth += comment.startswith("$") - (comment == "/$")
        if not depth:
            for part in fallback:
                part.decompose(recursive=False)
            return
        fallback.append(node)
        node = node.next

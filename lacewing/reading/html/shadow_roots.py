"""Flattens the shadow roots that a page declares, as a browser shows them."""

from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

# Each level copies all that is inside it.
_DEEPEST = 50


def flatten_shadow_roots(holder: LexborHTMLParser | LexborNode, depth: int = 0) -> None:
    # Inner hosts first, since an outer one copies them, and a copy of a template is empty.
    for template in reversed(holder.css("template[shadowrootmode]")):
        if template.parent and (fragments := template.template_fragments()):
            if depth < _DEEPEST:
                flatten_shadow_roots(fragments[0], depth + 1)
            _flatten(template.parent, template, fragments[0])


def _flatten(host: LexborNode, template: LexborNode, root: LexborNode) -> None:
    light: defaultdict[str, list[LexborNode]] = defaultdict(list)
    for child in host.iter(include_text=True):
        if child.mem_id != template.mem_id:
            light[(child.is_element_node and child.attributes.get("slot")) or ""].append(child)
    slots = []
    for child in root.iter(include_text=True):
        template.insert_before(child)
        if (copy := template.prev) and copy.is_element_node:
            slots += copy.css("slot")
    template.decompose(recursive=False)
    # What no slot takes is left at the end: a script may yet make one.
    for slot in slots:
        assigned = light.pop(slot.attributes.get("name") or "", [])
        if all(node.is_empty_text_node for node in assigned):
            continue
        for fallback in list(slot.iter(include_text=True)):
            fallback.decompose(recursive=False)
        for node in assigned:
            slot.insert_child(node)
            node.decompose(recursive=False)

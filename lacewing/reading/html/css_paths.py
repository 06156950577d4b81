"""Writes the CSS selector that finds a block's element again."""

import re

from lacewing.reading.blocks import Node
from lacewing.reading.html.roles import role_of

# Names that need no escaping. The others are mostly a style sheet's, such as "md:w-1/2".
_is_plain = re.compile(r"[A-Za-z_][\w-]{0,79}", re.ASCII).fullmatch
_MOST_CLASSES = 3
_MOST_STEPS = 6


def css_path(node: Node) -> str:
    """From the nearest element with an id, or the second with a class, down to this one.

    It counts no siblings, so it holds on the site's other pages, and for the element's peers.
    """
    steps: list[str] = []
    named = 0
    for each in node.lineage():
        if each.tag == "template":
            # No selector reaches into one.
            steps, named = [], 0
        steps.append(step := _step(each))
        named += 2 if "#" in step else "." in step
        if named >= 2 or each.tag == "body" or len(steps) == _MOST_STEPS:
            break
    return " > ".join(reversed(steps))


def _step(node: Node) -> str:
    attributes = node.attributes
    # By its role or its class, an element may have been read as if it had another tag.
    if _is_plain(role := attributes.get("role") or ""):
        tag = f"[role={role}]"
    elif node.tag == "math" or role_of(attributes.get("class")) in ("code", "title"):
        tag = "*"
    elif node.tag == "pre":
        tag = ":is(pre, code)"
    else:
        tag = node.tag if _is_plain(node.tag) else "*"
    if _is_plain(name := attributes.get("id") or ""):
        return f"{tag}#{name}"
    classes = list(filter(_is_plain, (attributes.get("class") or "").split()))
    return ".".join([tag, *classes[:_MOST_CLASSES]])

"""The elements that every page is searched for. Each search costs a pass over the whole tree."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

# Elements in document order, by tag. All that lead to another page are under "a".
ElementsByTag = dict[str, list[LexborNode]]

# One test for `href` is quicker than one for each tag that may have it.
_SELECTOR = "[href], frame, iframe, title, meta, script, h1, h2, time"


def elements_by_tag(tree: LexborHTMLParser) -> ElementsByTag:
    links: list[LexborNode] = []
    elements: ElementsByTag = {
        "a": links, "area": links, "frame": links, "iframe": links,
        "base": [], "link": [], "title": [], "meta": [], "script": [],
        "h1": [], "h2": [], "time": [],
    }  # fmt: skip
    for element in tree.css(_SELECTOR):
        if (same := elements.get(element.tag or "")) is not None:
            same.append(element)
    return elements

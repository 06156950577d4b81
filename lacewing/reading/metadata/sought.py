"""The elements that every page is searched for. Each search costs a pass over the whole tree."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

# Elements in document order, by tag. All that lead to another page are under "a".
Sought = dict[str, list[LexborNode]]

# One test for `href` is quicker than one for each tag that may have it.
_SELECTOR = "[href], frame, iframe, title, meta, script, h1, h2, time"


def seek(tree: LexborHTMLParser) -> Sought:
    links: list[LexborNode] = []
    sought: Sought = {
        "a": links, "area": links, "frame": links, "iframe": links,
        "base": [], "link": [], "title": [], "meta": [], "script": [],
        "h1": [], "h2": [], "time": [],
    }  # fmt: skip
    for element in tree.css(_SELECTOR):
        if (same := sought.get(element.tag or "")) is not None:
            same.append(element)
    return sought

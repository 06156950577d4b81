"""Microdata in the shape of JSON-LD, from the tree that we have. extruct would parse it again."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lacewing.reading.metadata.declared import Item, tidy

_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "data": "value", "time": "datetime"}
# The properties whose text can be long, and which nothing here reads.
_UNREAD = frozenset({"description", "articleBody", "reviewBody", "text", "mainContentOfPage"})
_MOST_ELEMENTS = 3000
_MOST_CHARACTERS = 500


def read_microdata(tree: LexborHTMLParser) -> list[Item]:
    """Every item, nested ones too. Each property is a list. The last holds those of no item."""
    loose: Item = {}
    items: list[Item] = []
    # The item that each element is in, for those that have been looked up.
    owners: dict[int, Item] = {}
    elements = {one.mem_id: one for one in tree.css("[itemscope], [itemprop]")[:_MOST_ELEMENTS]}
    for key, element in elements.items():
        attributes = element.attributes
        owner = _owner(element, owners, loose)
        value: object = None
        if "itemscope" in attributes or "itemtype" in attributes:
            value = owners[key] = {"@type": (attributes.get("itemtype") or "").split()}
            items.append(owners[key])
        for name in (attributes.get("itemprop") or "").split():
            if name not in _UNREAD and not name.startswith("@"):
                value = value or _value(element, attributes, name)
                owner.setdefault(name, []).append(value)
    return [*items, loose]


def _owner(element: LexborNode, owners: dict[int, Item], loose: Item) -> Item:
    passed, above = [], element.parent
    while above and above.mem_id not in owners:
        passed.append(above.mem_id)
        above = above.parent
    owner = owners[above.mem_id] if above else loose
    owners.update(dict.fromkeys(passed, owner))
    return owner


def _value(element: LexborNode, attributes: dict[str, str | None], name: str) -> str:
    is_text = element.tag == "a" and name in ("name", "brand")
    given = attributes.get("content") or attributes.get(
        _VALUE_ATTRIBUTES.get(element.tag or "", "")
    )
    return tidy((element.text() if is_text or not given else given)[: 4 * _MOST_CHARACTERS])[
        :_MOST_CHARACTERS
    ]

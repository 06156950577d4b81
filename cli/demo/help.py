"""The shop's help pages."""

from cli.demo.shop import layout

_TOPICS = {
    "delivery": {
        "Costs": "Delivery costs €4.90, and is free for orders of €50 or more.",
        "Times": "Parcels leave on the next working day, and arrive within four days.",
    },
    "returns": {
        "Time limit": "You have 30 days to send an item back, if it has not been used.",
        "Refunds": "We refund the price to your card within a week of getting the parcel.",
    },
    "care": {
        "Clay": "Frost can crack wet clay, so empty clay planters before the winter.",
        "Copper": "Copper turns green outdoors. Lemon juice and salt make it shine again.",
        "Bamboo": "Rub bamboo with linseed oil each spring, and keep it off wet ground.",
    },
}


def page_at(path: str) -> str | None:
    if path == "/help/":
        links = "".join(f'<li><a href="/help/{name}">{name.title()}</a></li>' for name in _TOPICS)
        return layout("Help", f"<p>Here is what our customers ask about most.</p><ul>{links}</ul>")
    topic = path.removeprefix("/help/")
    if topic not in _TOPICS:
        return None
    sections = (
        f'<h2 id="{title.lower().replace(" ", "-")}">{title}</h2>\n<p>{text}</p>\n'
        for title, text in _TOPICS[topic].items()
    )
    return layout(topic.title(), "".join(sections))

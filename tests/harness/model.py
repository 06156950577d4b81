"""A stand-in for an OpenAI-compatible server, and a shop for it to read."""

import json
import re

from tests.harness.site import Reply

SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "price": {"type": "number"},
        "currency": {"type": "string"},
        "in_stock": {"type": "boolean"},
    },
    "required": ["name", "price"],
}
ROUTE = "/v1/chat/completions"


def completion(content, finish_reason="stop", **reply):
    text = content if isinstance(content, str) else json.dumps({"data": content})
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return Reply(json.dumps({"choices": [choice]}), content_type="application/json", **reply)


def question(hit):
    return json.loads(hit.body)["messages"][-1]["content"]


def reads_the_shop(hit):
    """It answers as a good model would."""
    number = re.search(r"^# Kettle (\d+)", question(hit), re.MULTILINE)
    return completion(number and facts(int(number[1])))


def facts(n):
    price = 10 + n + (0.25 if n % 7 == 3 else 0.75)
    return {"name": f"Kettle {n}", "price": price, "currency": "GBP", "in_stock": n % 5 != 4}


def page(title, main):
    return (
        f"<!doctype html><html lang=en><title>{title} | Pots</title><header class=top><nav>"
        "<a href=/>Home</a> <a href=/about>About</a> <a href=/list/0>Kettles</a></nav></header>"
        f"<main>{main}</main><footer class=end><p>Free delivery over £50.00</p></footer></html>"
    )


def card(n):
    return f"<li class=card><a href=/item/{n}>Kettle {n}</a> <p class=price>£{10 + n}.75</p></li>"


def product(n):
    """Each seventh is on sale. Its former price then stands where the others have their price."""
    sale = f"<p class=now>Now £{10 + n}.25</p>" if n % 7 == 3 else ""
    stock = "Sold out" if n % 5 == 4 else f"In stock ({n + 2} left)"
    return page(
        f"Kettle {n}",
        f"<h1>Kettle {n}</h1><div class=buy><p class=price>£{10 + n}.75</p>{sale}</div>"
        f"<p class=availability>{stock}</p><p>This kettle boils water, as kettle {n} should.</p>"
        f"<section class=related><ul>{card(n // 2)}{card(n // 3)}</ul></section>",
    )


def open_shop(site, size):
    site["/"] = page("Pots", "<h1>Pots</h1><p class=lead>We have sold kettles for years.</p>")
    site["/about"] = page("About", "<h1>About us</h1><p>We are a small shop by the sea.</p>")
    for start in range(0, size, 20):
        onward = f"<a class=next href=/list/{start + 20}>Next</a>" if start + 20 < size else ""
        cards = "".join(map(card, range(start, min(size, start + 20))))
        site[f"/list/{start}"] = page("All", f"<h1>All</h1><ol class=grid>{cards}</ol>{onward}")
    for n in range(size):
        site[f"/item/{n}"] = product(n)

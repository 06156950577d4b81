"""The pages of the shop's one customer, which need a login."""

from cli.demo.shop import WARES, layout

USER, PASSWORD = "ada", "garden"
LOGIN_PAGE = layout(
    "Log in",
    """<form method="post" action="/login">
<label>Name <input name="user"></label>
<label>Password <input name="password" type="password"></label>
<button type="submit">Log in</button>
</form>""",
)
_ORDERS = {f"/account/orders/{number}": ware for number, ware in enumerate(WARES[::8], 1)}


def page_at(path: str) -> str | None:
    if ware := _ORDERS.get(path):
        return layout(
            f"Your {ware.name.lower()}",
            f"<p>You paid €{ware.price} for this order, and it is on its way to you.</p>"
            f'<p><a href="{path}/cancel">Cancel this order</a></p>',
        )
    if path != "/account/":
        return None
    links = "".join(f'<li><a href="{at}">{ware.name}</a></li>' for at, ware in _ORDERS.items())
    return layout(
        "Your orders",
        f"<p>Welcome back, Ada. These are the things that you have ordered.</p><ul>{links}</ul>"
        '<p><a href="/account/logout">Log out</a></p>',
    )

"""A page that is different on every visit, and says the same."""

import json
import random
from uuid import UUID

_MENU = ["Blog", "Careers", "Press", "Help", "Stores", "Gift cards", "Outlet", "Recipes", "Events"]
_ADS = ["Cheap flights to the sun", "Lose weight with one trick", "A new phone for less"]
_AGES = ["just now", "a minute ago", "3 minutes ago", "about 2 hours ago", "yesterday", "5d ago"]


def noisy_page(visit, price="49.90", declared_price="49.90", availability="InStock"):
    dice = random.Random(visit)
    token, gap = f"{dice.getrandbits(128):032x}", dice.choice([" ", "\n   ", "&nbsp;", "\t"])
    menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in dice.sample(_MENU, 5))
    offer = {
        "@type": "Offer",
        "price": dice.choice([declared_price, float(declared_price)]),
        "priceCurrency": "EUR",
        "availability": dice.choice(["https://schema.org/", "http://schema.org/"]) + availability,
        "priceValidUntil": f"2030-01-{1 + visit % 28:02}",
    }
    product = {"@context": "https://schema.org", "@type": "Product", "name": "Kettle"}
    return f"""<!doctype html><html lang="en"><head><title>Kettle</title>
<meta name="csrf-token" content="{token}"><link rel="stylesheet" href="/site.css?v={visit}">
<script type="application/ld+json">{json.dumps(product | {"offers": offer})}</script>
<script nonce="{token}">window.visit = {visit}</script></head><body>
<header><nav><ul>{menu}</ul></nav></header>
<main><h1>Kettle</h1><!-- served by node {visit} -->
<div class="ad-banner"><a href="https://ads.example/{visit}">{dice.choice(_ADS)}</a></div>
<p><img alt="The kettle" src="/kettle.{token[:7]}a1.jpg?v={visit}&cb={dice.random()}"></p>
<p>This steel kettle{gap}boils a litre of water in three minutes,{gap}and it switches itself off
when it is dry. The handle stays cool, and the lid opens wide enough for cleaning.</p>
<p>Sponsored: {_ADS[visit % len(_ADS)]}</p>
<p>It costs <span class="price">€{price}</span>, delivery included, and is guaranteed for two
years. Read <a href="/manual.pdf?utm_source=v{visit}&token={token}&_={1700000000 + visit}">the
manual</a> before you first use it.</p>
<p>This description was updated {dice.choice(_AGES)} by the people who sell the kettle.</p>
<p>When you write to us, quote request ID {UUID(token)} so that we can find your visit.</p>
<p>This page was generated at 2027-01-02 05:{visit % 60:02}:07, rendered in 0.{visit}1 seconds.</p>
<form><input type="hidden" name="csrf" value="{token}"></form></main>
<footer><p>© {2000 + visit} Kettles Ltd. {dice.choice(_MENU)}. Visitor {visit}.</p></footer>
</body></html>"""

import json
import random
from decimal import Decimal

import pytest
from babel.numbers import format_currency

from lacewing import Page, read
from lacewing.changes import page_snapshot
from lacewing.reading.data.money import currency_of, find_money

URL = "https://shop.example/kettle"
NEIGHBOURS = "".join(
    f'<li><a href="/p/{n}"><img src="/{n}.jpg">Toaster {n} <b class=price>€{n}.50</b></a></li>'
    for n in range(11, 15)
)


def page(body, head="", url=URL, **options):
    html = (
        f"<html lang=en><head><title>Copper kettle | Shop</title>{head}</head><body>"
        "<header><p>Free delivery over €50</p><a href=/basket>Basket: €0.00</a></header>"
        f"<main><h1>Copper kettle</h1>{body}<button>Add to basket</button>"
        "<p>It holds two litres, and whistles when the water boils.</p>"
        f"<ul class=related>{NEIGHBOURS}</ul></main>"
    )
    return read(html, url=url, formats=["product"], **options)


def declared(**product):
    item = {"@type": "Product", "name": "Copper kettle"} | product
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


@pytest.mark.parametrize(
    ("shown", "price", "regular"),
    [
        ("<p class=price>€39.90</p>", "39.90", None),
        ("<p class=price><del>€49.90</del> <ins>€39.90</ins></p>", "39.90", "49.90"),
        (
            "<p><span class=oldPrice>49,90 €</span><span class=price>39,90 €</span>",
            "39.90",
            "49.90",
        ),
        ("<p class=price>Was €49.90</p><p class=price>€39.90</p><p>Save €10", "39.90", "49.90"),
        ("<p class=price>€3.33/month</p><p class=price>€39.90</p>", "39.90", None),
        ("<p class=price>12 x €3.33</p><p class=price>€39.90</p>", "39.90", None),
        ("<p class=shipping-price>€4.90</p><p class=price>€39.90</p>", "39.90", None),
        ("<p class=price><i>€</i><b>1,299</b><sup>95</sup></p>", "1299.95", None),
        ("<p class=price><b>39<i>,</i></b><sup>90</sup><i>€</i></p>", "39.90", None),
        ("<p class=price>39€90</p>", "39.90", None),
        ("<p class=price>1.299,- €</p>", "1299", None),
    ],
)
def test_the_price_is_told_from_the_amounts_around_it(shown, price, regular):
    product = page(shown).product
    assert (product.price, product.regular_price, product.currency) == (price, regular, "EUR")
    assert product.name == "Copper kettle"


def test_what_is_not_there_is_null():
    product = page("<p>Ask in the shop.</p>", declared(brand="Brasso")).product
    assert (product.price, product.currency, product.availability, product.sku) == (None,) * 4
    assert product.brand == "Brasso"


def test_a_declared_price_gives_way_to_the_one_that_a_buyer_pays():
    head = declared(offers={"price": 49.9, "priceCurrency": "USD"})
    product = page("<p class=price><s>$49.90</s> <b class=sale>$39.90</b></p>", head).product
    assert (product.price, product.regular_price, product.currency) == ("39.90", "49.90", "USD")
    assert product.sources["price"] == "text"


def test_declared_variants_and_the_one_that_the_url_names():
    offers = [
        {"sku": "K-100", "name": "1 l", "price": "30", "availability": "schema:OutOfStock"},
        {"sku": "K-200", "name": "2 l", "price": "40.5", "availability": "schema:InStock"},
    ]
    rating = {"ratingValue": "4,5", "reviewCount": 12}
    head = declared(offers=offers, gtin13="4006381333931", image="/k.jpg", aggregateRating=rating)
    product = page("", head).product
    assert (product.price, product.availability, product.sku) == ("40.50", "InStock", None)
    assert [(one.sku, one.price) for one in product.variants] == [
        ("K-100", "30"),
        ("K-200", "40.50"),
    ]
    assert (product.gtin, product.images) == ("4006381333931", ["https://shop.example/k.jpg"])
    assert (product.rating.value, product.rating.count) == (4.5, 12)
    small = page("", head, url=f"{URL}?sku=K-100").product
    assert (small.price, small.availability, small.sku) == ("30", "OutOfStock", "K-100")


def test_microdata_of_a_neighbour_is_not_the_products():
    def item(name, price):
        return (
            f'<div itemscope itemtype="https://schema.org/Product"><b itemprop=name>{name}</b>'
            '<p itemprop=offers itemscope itemtype="https://schema.org/Offer">'
            f"<meta itemprop=price content={price}></p></div>"
        )

    assert page(item("Steel toaster", 20) + item("Copper kettle", 39)).product.price == "39"


def test_codes_stock_and_specifications_come_from_the_text_and_the_state():
    state = {"product": {"title": "Copper kettle", "price": 3990, "vendor": "Brasso"}}
    product = page(
        "<p class=price>39,90 €</p><p>Auf Lager</p><p>Art.-Nr.: <b>K-200</b></p>"
        "<table><tr><th>EAN<td>4006381333931<tr><th>Gewicht<td>1,2 kg</table>",
        f"<script>window.state = {json.dumps(state)};</script>",
    ).product
    assert (product.price, product.availability, product.sku) == ("39.90", "InStock", "K-200")
    assert (product.gtin, product.brand) == ("4006381333931", "Brasso")
    assert product.specifications["Gewicht"] == "1,2 kg"


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Why kettles whistle</h1>"
        + "<p>One sold for €39.90 in 1990, and steam did the rest." * 9,
        f"<h1>Toasters</h1><ul>{NEIGHBOURS}</ul>",
    ],
)
def test_another_page_gives_null_which_survives_json(html):
    body = read(html, url=URL, formats=["product"]).to_dict()
    assert body["product"] is None
    assert Page.from_dict(body).to_dict() == body
    assert "product" not in read(html, url=URL).to_dict()


def test_a_product_survives_json_and_redaction_and_its_price_is_watched():
    found = page("<p class=price>€39.90</p><p>SKU: 4111111111111111</p>", redact_pii=True)
    assert found.product.sku == "4111111111111111"
    assert Page.from_dict(json.loads(json.dumps(found.to_dict()))).product == found.product
    assert "[product] price 39.90" in page_snapshot(found.to_dict(), []).text.splitlines()


def test_amounts_are_read_as_each_locale_writes_them():
    locales = {
        "en_US": "USD", "de_DE": "EUR", "fr_FR": "EUR", "de_CH": "CHF", "pt_BR": "BRL",
        "en_IN": "INR", "ja_JP": "JPY", "sv_SE": "SEK", "pl_PL": "PLN", "ru_RU": "RUB",
        "es_CL": "CLP", "ko_KR": "KRW", "tr_TR": "TRY", "nl_NL": "EUR", "cs_CZ": "CZK",
    }  # fmt: skip
    chance = random.Random(1)
    for locale, code in list(locales.items()) * 20:
        amount = Decimal(chance.randrange(1, 10 ** chance.randrange(1, 9)))
        amount /= 1 if code in ("JPY", "CLP", "KRW") else 100
        written = format_currency(amount, code, locale=locale)
        (money,) = find_money(f"Only {written} today")
        assert (money.amount, currency_of(money.sign, None, locale)) == (amount, code), written


def test_a_shared_sign_with_no_country_is_no_currency():
    assert currency_of("$", "https://shop.example.com/", "en") is None
    assert currency_of("$", "https://shop.example.ca/", "en") == "CAD"


def test_declarations_of_any_shape_raise_nothing():
    chance = random.Random(2)
    keys = ["offers", "price", "sku", "brand", "image", "hasVariant", "aggregateRating", "@id"]
    keys += ["ratingValue", "priceSpecification", "name", "itemOffered", "additionalProperty"]

    def value(depth):
        shapes = [lambda: chance.choice([None, True, -1, 1e400, 10**30, "", "x", "1,5", "\ud800"])]
        if depth:
            shapes += [lambda: [value(depth - 1) for _ in range(2)], lambda: members(depth - 1)]
        return chance.choice(shapes)()

    def members(depth):
        return {key: value(depth) for key in chance.sample(keys, 5)}

    for _ in range(150):
        head = declared(**members(3)) + f"<script>a = {json.dumps(members(3))}</script>"
        assert page("<p class=price>€39.90</p>", head).product


@pytest.mark.parametrize(
    ("shown", "price"), [("<b class=price>£20.00</b>", "20.00"), ("Postage is £3.50.", None)]
)
def test_a_card_of_another_product_gives_neither_price_nor_stock(shown, price):
    card = (
        "<li><div><a href=/pan><img src=/pan.jpg></a></div><h3><a href=/pan>Pan</a></h3>"
        "<div><p class=price>£7.00</p><p>In stock</p><button>Add to cart</button></div></li>"
    )
    html = (
        f"<title>Copper kettle</title><h1>Copper kettle</h1><p>{shown}</p>"
        f"<p>Unavailable</p><p>It holds two litres of water.</p><ul>{card}</ul>"
    )
    product = read(html, url=URL, formats=["product"]).product
    assert (product and product.price) == price
    assert not price or product.availability == "OutOfStock"

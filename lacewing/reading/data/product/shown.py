"""What a product's page shows beside its price: its codes, its stock and its specifications."""

import re
from collections.abc import Iterator

from lacewing.product import Availability
from lacewing.reading.blocks import Block
from lacewing.reading.data.product.facts import Facts, code_of, gtin_of
from lacewing.reading.data.product.text import PageText
from lacewing.reading.html.tables import cell_text

_NUMBER = r"(?:no\.?|nr\.?|number|nummer|code|id|#|№)"
_SKU_LABEL = (
    rf"sku(?: ?{_NUMBER})?|(?:item|product|article|art\.?|artikel|bestell|produkt|stock|web|ad"
    rf"|catalog(?:ue)?|style)[ -]?{_NUMBER}|\w+ item number|r[ée]f(?:\.|[ée]rence|er[eê]ncia)?"
    r"|c[óo]d(?:\.|igo|ice|e)?(?: (?:de[l]? |do )?(?:produ\w+|prodotto|art[ií]c\w+))?"
    r"|k[óo]d(?: (?:produktu|tovaru|zboží|towaru))?|varenummer|tuotenumero|cikkszám"
    r"|(?:ürün|stok) kodu|артикул|код(?: товар[ау])?|asin|商品(?:番号|コード|编号|編號)|品番|货号"
    r"|상품 ?(?:번호|코드)|מק[\"״]ט"
)
_CODE = r"[\s:：#.\u200e\u200f-]{0,9}([A-Za-z0-9][\w./-]{1,39})(?<![./-])"
_SKU = re.compile(rf"(?im)(?:^|[(|] ?)(?:{_SKU_LABEL})(?![^\W\d_]){_CODE}")
_GTIN = re.compile(rf"(?im)^(?:gtin|ean|upc|isbn|barcode)(?:[- ]?1[234]\b| code)?{_CODE}")
_BRAND = re.compile(
    r"(?im)^(?:brand|manufacturer|marke|hersteller|marque|marca|merk|marka|značka|výrobca|бренд"
    r"|производитель|ブランド|品牌|브랜드) ?(?:[:：]\s|\n(?::\s)?)(.{2,40})$"
)
_STOCK: dict[Availability, str] = {
    "OutOfStock": (
        "out of stock|sold out|sold$|(?:currently |temporarily )?unavailable"
        "|not? (?:longer )?available|ausverkauft|nicht (?:mehr )?(?:verfügbar|lieferbar|vorrätig"
        "|auf lager)|rupture de stock|épuisé|indisponible|agotado|sin stock|no disponible"
        "|esaurito|non disponibile|esgotado|indisponível|uitverkocht|niedostępny|vyprodáno"
        "|vypredané|stoc epuizat|tükendi|нет в наличии|немає в наявності|在庫切れ|売り切れ|缺货"
        "|缺貨|售罄|已售完|품절|slutsåld|(?:slut|ej|inte) i lager|u[dt]solgt|ikke på lager"
        "|loppuunmyyty|ei varastossa|niet op voorraad"
    ),
    "PreOrder": "pre-?order|vorbestell\\w+|précommande|preventa|предзаказ",
    "InStock": (
        "(?:only )?(?:\\d+ )?(?:left )?in stock|available$|auf lager|sofort (?:lieferbar"
        "|verfügbar)|vorrätig|en stock|disponible|disponibile|em estoque|disponível|op voorraad"
        "|dostępny|skladem|skladom|[iî]n stoc|stokta|(?:есть )?в наличии|в наявності|在庫あり"
        "|有货|有現貨|(?:finns )?i lager|på lager|varastossa"
    ),
}
_STOCK_LINE = re.compile(
    r"(?im)^(?:[^\n:]{0,20}: ?|this (?:item|product) is )?(?:"
    + "|".join(f"(?P<{state}>{words})" for state, words in _STOCK.items())
    + r")(?![^\W\d_]).{0,30}$"
)
_STOCK_WORDS = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(_STOCK.values())})(?![a-z])").search
_BUYING = re.compile(
    r"(?im)^(?:add to (?:my |shopping )?(?:cart|bag|basket|trolley)|buy(?: it)? now"
    r"|in den warenkorb|ajouter au panier|(?:añadir|agregar) al? (?:la )?(?:carr\w+|cesta)"
    r"|aggiungi al carrello|comprar|adicionar ao carrinho|in winkelwagen|do košíku|do košíka"
    r"|(?:dodaj )?do koszyka|sepete ekle|(?:добавить )?в корзину|купить|カートに入れる|加入购物车"
    r"|加入購物車)\b.{0,15}$"
)
_CODE_NAME = re.compile(r"(?<![a-z])sku(?![a-z])|product[-_](?:code|number|reference)")
_NEAR = 80
_LONGEST_LABEL = 60
_LONGEST_VALUE = 300


def shown_facts(page: PageText, main: list[Block]) -> Facts:
    gtins = [match[1] for match in _own(page, _GTIN, far=True)]
    return Facts(
        source="text",
        name=None if page.heading is None else _heading(page, page.heading),
        availability=_availability(page),
        sku=next(filter(_is_code, _skus(page)), None),
        gtin=next(filter(None, map(gtin_of, gtins)), None),
        other_code=next((code for code in gtins if _is_code(code) and not gtin_of(code)), None),
        brand=next((match[1] for match in _own(page, _BRAND, far=True)), None),
        specifications=dict(_specifications(main)),
    )


def availability_in(line: str) -> Availability | None:
    """What a line such as "Only 3 left in stock" or "Add to basket" says."""
    if match := _STOCK_LINE.match(line):
        return next(state for state in _STOCK if match[state])
    return "InStock" if _BUYING.match(line) else None


def buy_buttons(page: PageText) -> list[int]:
    return [page.index_at(match.start()) for match in _own(page, _BUYING)]


def says_stock(text: str) -> bool:
    return bool(_STOCK_WORDS(text) or _BUYING.search(text))


def _own(page: PageText, pattern: re.Pattern[str], *, far: bool = False) -> Iterator[re.Match[str]]:
    """The matches that are about this product, nearest to its heading first."""
    heading, reach = page.heading or 0, 25 * _NEAR if far else _NEAR
    span = page.offset_of(heading - _NEAR // 4), page.offset_of(heading + reach)
    found = [(page.index_at(match.start()), match) for match in pattern.finditer(page.whole, *span)]
    for index, match in sorted(found, key=lambda pair: page.distance(pair[0])):
        if not page.is_aside(index) and (far or not page.is_hidden(index)):
            yield match


def _heading(page: PageText, index: int) -> str:
    element = above = page.element(index)
    for _ in range(3):
        if above.tag == "h1":
            return " ".join(above.text(separator=" ").split())[:_LONGEST_VALUE]
        above = above.parent or element
    return page.texts[index]


def _skus(page: PageText) -> Iterator[str]:
    yield from (match[1] for match in _own(page, _SKU, far=True))
    heading = page.heading or 0
    for index in range(max(0, heading - 10), min(len(page.texts), heading + _NEAR)):
        if " " not in page.texts[index] and _CODE_NAME.search(page.place(index).names):
            yield page.texts[index]


def _is_code(text: str) -> bool:
    return bool(code_of(text)) and len(text) > 2 and any(map(str.isdigit, text))


def _availability(page: PageText) -> Availability | None:
    """Beside a button that buys, "sold out" is about one size, or is there for a script to show."""
    stated = [
        state
        for match in _own(page, _STOCK_LINE)
        for state in _STOCK
        if match[state] and page.place(page.index_at(match.start())).tag not in ("option", "label")
    ]
    if stated[:1] == ["OutOfStock"] and buy_buttons(page):
        return "InStock" if "InStock" in stated else None
    return stated[0] if stated else None


def _specifications(main: list[Block]) -> Iterator[tuple[str, str]]:
    """The rows of tables with two columns, and the terms of definition lists."""
    for block, following in zip(main, [*main[1:], None], strict=False):
        pairs = []
        if block.grid and len(block.grid.rows[0]) == 2:
            pairs = [(cell_text(label), cell_text(value)) for label, value in block.grid.rows]
        elif block.kind == "term" and following and following.kind != "term":
            pairs = [(block.text, following.text)]
        for label, value in pairs:
            if (
                0 < len(label) <= _LONGEST_LABEL
                and 0 < len(value) <= _LONGEST_VALUE
                and label != value
            ):
                yield label.rstrip(" :："), value

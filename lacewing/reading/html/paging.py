"""The link to a list's next page."""

import re
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Document
from lacewing.reading.html.addresses import Resolver
from lacewing.urls import bare_host

_SAYS_NEXT = re.compile(
    r"(?:go to (?:the )?)?(?:next|older|(?:load|show|view|see) more|more)"
    r"(?: \d+)?(?: (?:page|posts|entries|results|items|products|articles))?(?: \d+)?"
    r"|weiter|vor|(?:zur )?nächsten?(?: seite)?|(?:page )?suivante?|(?:página )?siguiente"
    r"|(?:pagina )?successiv[ao]|avanti|próxim[ao](?: página)?|seguinte|volgende(?: pagina)?"
    r"|nästa(?: sida)?|næste|neste|seuraava|następna(?: strona)?|dalej|další|sonraki"
    r"|далее|дальше|впер[её]д|следующая(?: страница)?|التالي|下一?[页頁]|次へ|次のページへ?|다음"
).fullmatch
# Words for screen readers, as in "Go to page 2".
_BEFORE_A_NUMBER = re.compile(r"^(?:go to )?(?:page|seite|p[aá]gina) ?(?=\d+$)")
_ARROWS = "›»>→❯⟩▶►"
_NAMED_NEXT = re.compile(r"(?<![a-z])next(?![a-z])")
_PAGER = re.compile(r"pagina|pager|paging|page-?(?:numbers|nav|links)")
_NUMBERS = re.compile(r"\d{1,9}")
_PAGE_NUMBER = re.compile(
    r"(?i)[/?&_-](?:page|paged|p|pg|seite|pagina|page_?(?:no|num|number))[=/_-]?(\d{1,9})(?![^/&.])"
)
_LEAST_SCORE = 3


def next_page(document: Document) -> str | None:
    """By what the links declare, say and are called, and by the numbers in their URLs."""
    own = (document.source.url or "").partition("#")[0]
    resolver, best, best_score = Resolver(document.base_url), None, _LEAST_SCORE - 1
    for link in document.tree.css("a[href], link[rel~=next i][href]"):
        url = resolver[link.attrs.get("href") or ""]
        url = url if re.search("#[/!]", url) else url.partition("#")[0]
        is_onward = url.startswith("http") and url != own and bare_host(url) == bare_host(own)
        if is_onward and (score := _score(link, url, own)) > best_score:
            best, best_score = url, score
    return best


def _score(link: LexborNode, url: str, own: str) -> int:
    attributes, text = link.attributes, " ".join(link.text().lower().split())
    text = _BEFORE_A_NUMBER.sub("", text)
    picture = link.css_first("img[alt]")
    labels = [text.strip(f"{_ARROWS} .…"), attributes.get("aria-label"), attributes.get("title")]
    labels.append(picture.attrs.get("alt") if picture else None)
    around = _classes_around(link)
    if "disabled" in " ".join(around[:2]).split() or attributes.get("aria-disabled") == "true":
        return 0
    is_declared = "next" in (attributes.get("rel") or "").lower().split()
    said = [found[0] for label in labels if label and (found := _SAYS_NEXT(label.lower().strip()))]
    is_named = bool(_NAMED_NEXT.search(" ".join(around[:2])))
    is_arrow = len(text) == 1 and text in _ARROWS
    if not (is_declared or said or is_named or is_arrow or text.isdigit()):
        return 0
    in_pager, is_same_list = bool(_PAGER.search(" ".join(around))), _is_same_list(url, own)
    number, own_number = _page_number(url), _page_number(own)
    # Some lists count from 0, and give their first page no number.
    is_one_on = number == own_number + 1 if own_number is not None else number in (1, 2)
    if text.isdigit() and not (is_declared or said or is_named):
        follows = _follows_current(link, int(text[:9])) if text.isdecimal() else False
        is_next = follows or (is_one_on and text == str(number) and text != "1")
        return _LEAST_SCORE * (is_next and (in_pager or is_same_list))
    # "More" may lead anywhere, and "Next" may be an item's title, so neither is enough alone.
    says_next = any("more" not in one for one in said)
    return (
        4 * is_declared
        + (2 if says_next else bool(said))
        + (is_named or (is_arrow and (is_one_on or number is None)))
        + in_pager * (1 + is_named)
        + is_same_list
        # An item's own page differs from another's by a number too.
        + (bool(said) and urlsplit(url).path == urlsplit(own).path)
        + is_one_on
        - 2 * (is_arrow and not (is_one_on or number is None or said or is_declared))
    )


def _classes_around(link: LexborNode) -> list[str]:
    names: list[str] = []
    node: LexborNode | None = link
    while node and node.is_element_node and len(names) < 5:
        parts = (node.attrs.get(name) or "" for name in ("class", "id", "aria-label"))
        names.append(" ".join(parts).lower())
        node = node.parent
    return names


def _page_number(url: str) -> int | None:
    numbers = _PAGE_NUMBER.findall(url)
    return int(numbers[-1]) if numbers else None


def _is_same_list(url: str, own: str) -> bool:
    """Whether the two differ only by a number, or by more in the query."""
    new, old = urlsplit(url), urlsplit(own)
    if new.path == old.path:
        return dict(parse_qsl(old.query)).keys() <= dict(parse_qsl(new.query)).keys()
    paths = [_PAGE_NUMBER.sub("", one.path).rstrip("/") for one in (new, old)]
    return _NUMBERS.sub("", paths[0]).rstrip("/") == _NUMBERS.sub("", paths[1]).rstrip("/")


def _follows_current(link: LexborNode, number: int) -> bool:
    """Whether the number before it is the current page's, which is marked or is no link."""
    parent = link.parent
    item = parent if parent and parent.tag == "li" else link
    before = item.prev
    while before and not before.text().strip(" \t\r\n\xa0|·,"):
        before = before.prev
    if not before or before.text().strip(" \t\r\n\xa0|·,[]") != str(number - 1):
        return False
    marked = "[aria-current], .active, .current, .selected"
    return before.is_text_node or not before.css_first("a[href]") or bool(before.css_first(marked))

"""An article that a page carries as data, for its script to draw: in JSON-LD or an app's JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Document
from lacewing.reading.formats.markup import element
from lacewing.reading.html.own_text import own_blocks, weight
from lacewing.reading.limits import check_page_markup, check_tag_count
from lacewing.reading.metadata.declared import Item, is_json_ld, text_of
from lacewing.reading.tags import count_tags

# Anything shorter is a summary.
_LEAST_ARTICLE = 300
_BODY_KEY = re.compile(r"body|content|html|text|rendered", re.IGNORECASE).search
_BODY_BOX = re.compile(r"body|content|article|entry|prose|story|post", re.IGNORECASE).search
_HAS_TAGS = re.compile(r"</(?:p|div|li|h\d)>|<br ?/?>|<p>").search
_TAG = re.compile(r"<[^<>]*>")
# Markdown, code or more JSON, which only the page's script can show as it is meant.
_NOT_PLAIN = re.compile(r"^#+ |\]\(|```|[{}]", re.MULTILINE).search
_NOT_LETTERS = re.compile(r"\W+")
_PROBES, _PROBE_CHARS = 12, 24
# The most of an article that a page may show and still lack it.
_TEASER = 0.4
_MOST_PARAGRAPHS = 100


def place_embedded_article(document: Document) -> bool:
    """Write it into the tree, if the page has one and does not show it. Says whether it did."""
    declared = document.declared
    # What a site keeps for its subscribers is not ours to show.
    if any(str(item.get("isAccessibleForFree")).lower() == "false" for item in declared.json_ld):
        return False
    headline = next(iter(declared.elements["h1"]), None)
    found, box = _in_json_ld(document), None
    is_short = bool(declared.elements["script"]) and own_blocks(document.blocks) is not None
    if is_short:
        box = _empty_box_after(headline) if headline else None
        found = _in_app_data(document, headline, bool(box)) or found
    if not found:
        return False
    title, body = found
    letters = _letters(unescape(_TAG.sub("", body)))
    if _share_shown(letters, document) > (_TEASER if is_short else _TEASER / 2):
        return False
    # The page may show how the article begins.
    for paragraph in document.tree.tags("p")[:_MOST_PARAGRAPHS]:
        if len(start := _letters(paragraph.text())) > _PROBE_CHARS and start in letters:
            paragraph.decompose(recursive=False)
    if not _HAS_TAGS(body):
        body = "".join(element("p", line) for line in unescape(body).splitlines())
    markup = ("" if headline else element("h1", title)) + body
    check_tag_count(tags := count_tags(encoded := markup.encode(errors="ignore")))
    check_page_markup(markup, encoded, tags)
    article = document.tree.create_node("article")
    article.inner_html = encoded.decode()
    if box:
        box.insert_child(article)
    elif headline:
        in_header = headline.parent and headline.parent.tag == "header"
        (headline.parent if in_header and headline.parent else headline).insert_after(article)
    elif holder := document.tree.css_first("main") or document.tree.body:
        holder.insert_child(article)
    return True


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _share_shown(letters: str, document: Document) -> float:
    shown = _letters("".join(block.text for block in document.blocks if not block.node.hidden))
    starts = range(0, len(letters), len(letters) // _PROBES + 1)
    return sum(letters[at : at + _PROBE_CHARS] in shown for at in starts) / _PROBES


def _empty_box_after(headline: LexborNode) -> LexborNode | None:
    around = headline.parent
    if around and around.tag == "header":
        around = around.parent
    for box in around.css(":is(div, section, article):blank") if around else ():
        if _BODY_BOX(f"{box.attributes.get('class')} {box.id}"):
            return box
    return None


def _in_json_ld(document: Document) -> tuple[str, str] | None:
    """A page that has several articles is a list of them."""
    found = {
        body: text_of(item.get("headline")) or document.declared.title
        for item in document.declared.own_items
        if isinstance(body := item.get("articleBody"), str) and _is_article(body)
    }
    return next((title, body) for body, title in found.items()) if len(found) == 1 else None


def _in_app_data(
    document: Document, headline: LexborNode | None, has_box: bool
) -> tuple[str, str] | None:
    """The text that goes by the page's title, or the only one, if a box waits for it."""
    shown_title = " ".join(headline.text().split()) if headline else document.declared.title
    found = [
        (text_of(record.get("title") or record.get("headline")) or "", body)
        for record in _records(document)
        for key, body in record.items()
        if isinstance(body, str) and _BODY_KEY(key) and _is_article(body)
    ]
    titled = [(title, body) for title, body in found if title and shown_title.startswith(title)]
    if len(titled) == 1 or (has_box and len(found) == 1 and not found[0][0]):
        return (titled or found)[0]
    return None


def _records(document: Document) -> Iterator[Item]:
    pending: list[object] = []
    for script in document.declared.elements["script"]:
        kind = (script.attrs.get("type") or "").lower()
        if "json" in kind and not is_json_ld(kind):
            with suppress(ValueError, RecursionError):
                pending.append(json.loads(script.text()))
    while pending:
        if isinstance(value := pending.pop(), dict):
            yield value
            pending += value.values()
        elif isinstance(value, list):
            pending += value


def _is_article(body: str) -> bool:
    if weight(body) < _LEAST_ARTICLE:
        return False
    text = _TAG.sub("", body).rstrip()
    is_whole = weight(text) >= _LEAST_ARTICLE and not text.endswith(("…", "...", "[…]"))
    is_prose = " " in text or not text.isascii()
    return is_whole and is_prose and bool(_HAS_TAGS(body) or not _NOT_PLAIN(body))

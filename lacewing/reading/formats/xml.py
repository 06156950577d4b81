"""XML: a feed becomes its entries, a sitemap its links, and anything else a code block."""

from html import escape
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from selectolax.lexbor import LexborHTMLParser

from lacewing.reading.formats.markup import code_block, document, element, link
from lacewing.reading.limits import check_part_markup
from lacewing.reading.metadata.dates import iso_date

_DATES = ("pubDate", "published", "date", "updated")


def xml_to_html(text: str) -> str:
    root = _parse(text)
    if root is not None and root.tag in ("rss", "feed", "RDF") and (html := _feed(root)):
        return html
    if root is not None and root.tag in ("urlset", "sitemapindex") and len(root):
        urls = (_text(entry, "loc") for entry in root)
        return document(["<ul>", *(f"<li>{link(url, url)}</li>" for url in urls), "</ul>"])
    return document([code_block(text.strip(), "xml")])


def _parse(text: str) -> Element | None:
    """The tree without namespaces. A document that declares entities is never parsed."""
    if "<!ENTITY" in text:
        return None
    try:
        root = fromstring(text.lstrip())
    except (ParseError, ValueError):
        return None
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
    return root


def _feed(root: Element) -> str | None:
    channel = next(root.iterfind("channel"), root)
    entries = [*root.iterfind("entry"), *root.iterfind("item"), *root.iterfind("channel/item")]
    about = {
        "title": _text(channel, "title"),
        "description": _text(channel, "description", "subtitle"),
        "language": _text(channel, "language"),
        "last-modified": _text(channel, "lastBuildDate", "updated"),
    }
    if not entries and not about["title"]:
        return None
    heading = [element("h1", about["title"]), element("p", about["description"])]
    return document([*heading, *map(_entry, entries)], about)


def _entry(entry: Element) -> str:
    url = _url(entry)
    title = _text(entry, "title") or url
    published = (iso_date(_text(entry, *_DATES)) or "")[:10]
    credit = " · ".join(filter(None, [_text(entry, "creator", "author/name", "author"), published]))
    heading = f"<h2>{link(url, title) if url else escape(title)}</h2>"
    return f"<section>{heading}{element('p', credit)}<div>{_content(entry)}</div></section>"


def _url(entry: Element) -> str:
    links = (node for node in entry.iterfind("link") if node.get("rel", "alternate") == "alternate")
    return next((node.get("href") or (node.text or "").strip() for node in links), "")


def _content(entry: Element) -> str:
    for name in ("encoded", "content", "description", "summary", "group/description"):
        for node in entry.iterfind(name):
            if not "".join(node.itertext()).strip():
                continue
            if len(node):
                return _balanced(_inline_html(node))
            if node.get("type", "text" if entry.tag == "entry" else "html") == "text":
                return escape(node.text or "")
            return _balanced(node.text or "")
    return ""


def _balanced(html: str) -> str:
    """Parsed alone, so that a tag left open cannot swallow the entries after it."""
    check_part_markup(html)
    return LexborHTMLParser(f"<body>{html}").css("body")[0].inner_html or ""


def _inline_html(node: Element) -> str:
    try:
        return tostring(node, encoding="unicode", method="html")
    except RecursionError:
        return escape(" ".join(node.itertext()))


def _text(parent: Element, *paths: str) -> str:
    texts = ("".join(node.itertext()).strip() for path in paths for node in parent.iterfind(path))
    return next(filter(None, texts), "")

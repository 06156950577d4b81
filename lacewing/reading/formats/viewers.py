"""Pages that do nothing but show a document."""

import re
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborHTMLParser

from lacewing.reading.formats.body import decode
from lacewing.reading.formats.readers import document_types
from lacewing.reading.formats.sniffing import media_type_of

_LARGEST_VIEWER_BYTES = 32 * 1024
# A heading and a line such as "Your browser cannot show PDFs" may stand beside it.
_MOST_OWN_TEXT = 150
# <embed>, <object> and <iframe>, spelled so that other tags fail fast.
_EMBEDDING = re.compile(rb"<[eoiEOI][mbfMBF](?i:bed|ject|rame)\s")
# Where PDF.js, and Google's and Microsoft's viewers, take the file's address.
_VIEWER_PARAMETERS = ("file", "url", "src")


def embedded_document(body: bytes, content_type: str | None) -> str | None:
    """The document's address as written, if the page has no other text or links to speak of."""
    if len(body) > _LARGEST_VIEWER_BYTES or not _EMBEDDING.search(body):
        return None
    tree = LexborHTMLParser(decode(content_type, body)[1].encode(errors="ignore"))
    shown = (node.attributes for node in tree.css("embed, object, iframe"))
    addresses = {
        _document(one.get("src") or one.get("data") or "", one.get("type")) for one in shown
    }
    if len(addresses) != 1 or not (address := addresses.pop()) or not tree.body:
        return None
    tree.strip_tags(["script", "style", "noscript", "object", "iframe"], recursive=True)
    links = {(link.attributes["href"] or "").partition("#")[0] for link in tree.css("a[href]")}
    is_bare = len("".join(tree.body.text().split())) <= _MOST_OWN_TEXT and links <= {address, ""}
    return address if is_bare else None


def _document(address: str, declared: str | None) -> str | None:
    try:
        parts = urlsplit(address := address.strip().partition("#")[0])
    except ValueError:
        return None
    if _names_document(parts.path) or media_type_of(declared) in document_types().values():
        return address
    given = (value for name, value in parse_qsl(parts.query) if name in _VIEWER_PARAMETERS)
    # A relative one would be relative to the viewer.
    files = (value for value in given if value.startswith(("/", "http:", "https:")))
    return next((file for file in files if _names_document(file.partition("?")[0])), None)


def _names_document(path: str) -> bool:
    return path.rpartition(".")[2].lower() in document_types()

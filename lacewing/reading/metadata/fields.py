"""The page's metadata, each field from the most reliable place that has it."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

from lacewing.page import Metadata
from lacewing.reading.metadata.authors import read_author
from lacewing.reading.metadata.bylines import BylineFinder
from lacewing.reading.metadata.dating import read_dates
from lacewing.reading.metadata.declared import Declared, Item, as_list, text_of, types_of
from lacewing.reading.metadata.titles import read_title
from lacewing.reading.metadata.web_urls import web_url

_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8})*)(?![a-z])", re.IGNORECASE)


def read_metadata(
    tree: LexborHTMLParser, declared: Declared, base_url: str | None, edges: Iterable[str] = ()
) -> Metadata:
    """`edges` are the lines about the start and the end of the main content."""
    canonical_url = web_url(_canonical(declared) or declared.first_meta("og:url"), base_url)
    url = base_url or canonical_url
    site_name = _site_name(declared)
    bylines = BylineFinder(tree, declared.elements["h1"], edges)
    dates = read_dates(declared, bylines, url)
    article = next((item for item in declared.json_ld if "headline" in item), {})
    description = declared.first_meta("description", "og:description", "twitter:description")
    return Metadata(
        title=read_title(declared, site_name, url),
        description=description or text_of(article.get("description")),
        language=_language(tree, declared, article),
        canonical_url=canonical_url,
        author=read_author(declared, bylines, site_name),
        published=dates.published,
        modified=dates.modified,
        site_name=site_name,
        image=web_url(_image(declared), url),
    )


def _canonical(declared: Declared) -> str | None:
    for link in declared.elements["link"]:
        if "canonical" in (link.attrs.get("rel") or "").lower().split():
            return link.attrs.get("href")
    return None


def _site_name(declared: Declared) -> str | None:
    if name := declared.first_meta("og:site_name"):
        return name
    sites = [item for item in declared.json_ld if "WebSite" in types_of(item)]
    publishers = [item["publisher"] for item in declared.json_ld if "publisher" in item]
    names = declared.names_in(sites[:1] + publishers[:1])
    return names[0] if names else declared.first_meta("application-name")


def _language(tree: LexborHTMLParser, declared: Declared, article: Item) -> str | None:
    root = tree.root.attributes if tree.root else {}
    stated = (
        root.get("lang")
        or root.get("xml:lang")
        or declared.first_meta("content-language", "og:locale", "dc.language", "language")
        or text_of(article.get("inLanguage"))
    )
    if not (match := stated and _LANGUAGE_TAG.match(stated.strip())):
        return None
    subtags = match[2].replace("_", "-").split("-")[1:]
    cased = [tag.upper() if len(tag) == 2 else tag.title() for tag in subtags]
    return "-".join([match[1].lower(), *cased])


def _image(declared: Declared) -> str | None:
    if url := declared.first_meta("og:image", "og:image:url", "twitter:image", "twitter:image:src"):
        return url
    for item in declared.json_ld:
        if item.get("image") and ("headline" in item or "Product" in types_of(item)):
            image = as_list(item["image"])[0]
            if isinstance(image, dict):
                image = image.get("url") or declared.item_with_id(image.get("@id")).get("url")
            return text_of(image)
    return None

"""From a page's body to valid data. Nothing here does I/O, so fixtures run the very same code."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import orjson
from pydantic import ValidationError

from crawler.policy.keys import fetchable
from lacewing.problems import Code, Problem
from lacewing.reading.blocks import Document
from lacewing.reading.html import parse_html
from lacewing.reading.html.addresses import Resolver
from lacewing.reading.pipeline import parse
from lacewing.reading.refusals import ScriptShell
from lacewing.reading.source import Source
from lacewing.urls import clean_url, without_credentials
from sites.authoring import Site
from sites.authoring.page import READING, WebPage
from sites.authoring.resources import Paging
from sites.catalog.entries import Address
from sites.describing import describe
from sites.envelopes.records import Extracted

_FAULTS_SHOWN = 5

logger = logging.getLogger(__name__)


def extract(site: Site, source: Source, address: Address) -> Extracted:
    """Raises `Problem` for a wall or an error page, and for data that is not whole."""
    try:
        document = parse(source, READING)
    except ScriptShell as shell:
        return _from_shell(site, source, address, shell)
    return _from_document(site, document, address)


def _from_shell(site: Site, source: Source, address: Address, shell: Problem) -> Extracted:
    """A page that shows nothing without scripts often has all its data in one of them."""
    if not site.needs_browser:
        shell.hint = "Read the data in its scripts with page.json, or set `needs_browser = True`."
    try:
        extracted = _from_document(site, parse_html(source, READING), address)
    except Problem as problem:
        shell.detail += f" {problem.detail}"
        raise shell from problem
    if not all(extracted.data.values()):
        raise shell
    return extracted


def _from_document(site: Site, document: Document, address: Address) -> Extracted:
    page = WebPage(document, address)
    if not describe(type(site)).entry.owns(page.url):
        detail = f"{address.url} redirects out of the site, to {page.url.partition('?')[0]}."
        raise Problem(Code.NO_MATCHING_RESOURCE, detail, hint="Scrape that page instead.")
    providers = describe(type(site)).on_page(address.template)
    data = {}
    for provider in providers:
        with _blaming(provider.entry.name, page):
            valid = provider.adapter.validate_python(provider.resource.method(site, page))
            data[provider.entry.name] = orjson.loads(
                provider.adapter.dump_json(valid, by_alias=True, warnings="error")
            )
    find_paging = providers[0].resource.url.paging
    with _blaming("paging", page):
        paging = find_paging(page) if find_paging else Paging(None)
        return Extracted(
            url=page.url,
            data=data,
            next_url=_next_url(site, page, paging),
            total_pages=None if paging.total_pages is None else int(paging.total_pages),
            total_items=None if paging.total_items is None else int(paging.total_items),
        )


def _next_url(site: Site, page: WebPage, paging: Paging) -> str | None:
    if not paging.next_url:
        return None
    absolute = Resolver(page.url)[paging.next_url]
    # On a last page, the link that has nowhere to go is often "#" or "javascript:".
    if not absolute.startswith("http") or fetchable(absolute) == fetchable(page.url):
        return None
    url = describe(type(site)).mirrors.route(page.url).to_public(fetchable(absolute))
    if not describe(type(site)).entry.owns(url):
        raise Problem(Code.INVALID_DATA, f"The next page, {url[:200]}, is not on the site.")
    return without_credentials(clean_url(url))


@contextmanager
def _blaming(name: str, page: WebPage) -> Iterator[None]:
    """Whatever a site's code raises becomes a problem that names the part at fault."""
    try:
        yield
    except Problem:
        raise
    except ValidationError as error:
        raise Problem(Code.INVALID_DATA, _faults(name, error)) from None
    except (Exception, SystemExit) as error:
        logger.warning("`%s` failed on %s", name, page.url, exc_info=True)
        detail = f"`{name}` raised {type(error).__name__}: {str(error)[:300]}"
        raise Problem(Code.EXTRACTION_FAILED, detail) from error


def _faults(name: str, error: ValidationError) -> str:
    """A schema that is built inside another fails by itself, so its name is given too."""
    faults = []
    for fault in error.errors()[:_FAULTS_SHOWN]:
        is_absent = fault["type"] == "missing" or fault["input"] is None
        cause = "nothing was found" if is_absent else f"{fault['msg']}, not {fault['input']!r:.80}"
        faults.append(f"`{'.'.join(map(str, fault['loc'])) or name}`: {cause}")
    return f"`{name}` has no valid {error.title}. {'; '.join(faults)}."

"""The envelope for a page that no typed site serves: its product, or else its article."""

from lacewing.extraction import Extraction
from lacewing.options.scrape import ScrapeOptions
from lacewing.options.typed import ExtractRequest
from lacewing.page import Page
from lacewing.problems import Code, Problem

_UNSERVED = (Code.NO_MATCHING_SITE, Code.NO_MATCHING_RESOURCE)


def fallback_options(request: ExtractRequest, mismatch: Problem) -> ScrapeOptions | None:
    """How to scrape the request's URL, if it is to fall back."""
    if not (request.fallback and request.url and mismatch.code in _UNSERVED):
        return None
    return ScrapeOptions(
        formats=["product", "markdown"], include_links=False, timeout=request.timeout
    )


def fallback_envelope(page: Page) -> Extraction:
    body = page.to_dict()
    article = body["metadata"] | {"markdown": page.markdown}
    return Extraction(
        status="success",
        data={"product": body["product"]} if page.product else {"article": article},
        url=page.url,
        fallback=True,
        extracted_at=page.extracted_at,
        credits=page.credits,
    )

"""What a page's own markup and headers keep out of a crawl: the page itself, or its links."""

from collections.abc import Collection
from dataclasses import dataclass

from crawler.policy.destructive import DESTRUCTIVE
from crawler.policy.languages import is_among, language_folder
from crawler.policy.refusal import Refusal
from crawler.policy.robots_tags import robots_directives
from crawler.scraping import Scraped
from lacewing.options.jobs import CrawlScope

_NOINDEX = Refusal("noindex", "The site marks it `noindex`; set include_noindex.")
_NOFOLLOW = Refusal(
    "nofollow", "It is linked from a page that the site marks `nofollow`; set include_noindex."
)


def directives_of(page: Scraped) -> set[str]:
    return robots_directives(page.reading.hints.meta, page.headers.get("x-robots-tag", ""))


@dataclass(frozen=True)
class Exclusions:
    options: CrawlScope
    # Whoever starts at a page with such a mark wants the pages that have it.
    seed_directives: Collection[str]
    skips_destructive: bool

    def of_page(self, page: Scraped) -> Refusal | None:
        # Sites keep a list's later pages out of search engines, but the list was asked for whole.
        if not self.options.paginate and self._is_marked(page, "noindex"):
            return _NOINDEX
        language = self._unwanted_language(page)
        return _language_refusal(f"It is in {language}") if language else None

    def of_links(self, page: Scraped, urls: Collection[str], is_seed: bool) -> dict[str, Refusal]:
        if self._is_marked(page, "nofollow"):
            return dict.fromkeys(urls, _NOFOLLOW)
        refusals = self._of_translations(page, urls, is_seed) if self.options.languages else {}
        if self.skips_destructive:
            refusals |= {url: DESTRUCTIVE for url in page.reading.hints.actions if url in urls}
        return refusals

    def _of_translations(
        self, page: Scraped, urls: Collection[str], is_seed: bool
    ) -> dict[str, Refusal]:
        wanted, labels = self.options.languages, page.reading.hints.languages
        # A page in German shows that its folder /de/ is named after the language.
        language, folder = self._unwanted_language(page), language_folder(page.source.url or "")
        is_foreign_folder = not is_seed and language and folder and is_among(folder, [language])
        refusals = {}
        for url in urls:
            if tags := labels.get(url):
                if not any(tag == "x-default" or is_among(tag, wanted) for tag in tags):
                    refusals[url] = _language_refusal(f"Its `hreflang` is {tags[0][:20]}")
            elif is_foreign_folder and language_folder(url) == folder:
                refusals[url] = _language_refusal(f"Its folder holds pages in {language}")
        return refusals

    def _is_marked(self, page: Scraped, directive: str) -> bool:
        if self.options.include_noindex or directive in self.seed_directives:
            return False
        return directive in directives_of(page)

    def _unwanted_language(self, page: Scraped) -> str | None:
        wanted = self.options.languages
        language = page.reading.page.metadata.language or page.headers.get("content-language")
        if wanted and language:
            tags = [tag.strip() for tag in language.split(",")]
            return None if any(is_among(tag, wanted) for tag in tags) else tags[0][:20]
        return None


def _language_refusal(evidence: str) -> Refusal:
    return Refusal("language", f"{evidence}, which is not among `languages`.")

"""Finding the page that a copy points to, by reading that page.

A site's word is not enough: many name their home page, or a list's first page, as the canonical
URL of pages that say something else. Copies that point to nothing are found by the frontier.
"""

import asyncio
import re
from dataclasses import dataclass, replace

from crawler.crawling.context import JobContext, as_page_failure
from crawler.crawling.exclusions import Exclusions
from crawler.crawling.frontier import Claim, Entry
from crawler.crawling.links import LinkFilter
from crawler.policy.fragments import without_heading
from crawler.policy.keys import fetchable
from crawler.policy.languages import is_among, language_folder
from crawler.policy.refusal import LeftOut
from crawler.scraping import Scraped
from lacewing.reading.source import Reading
from lacewing.urls import host_of, without_credentials

# How much of a copy's text its original must have: if the site calls it a copy, and if not.
_MOSTLY = 2 / 3
_WHOLLY = 0.99
# And the other way round. The original is read with the site's boilerplate, which may be half.
_HALF = 0.5
_REMEMBERED_PAGES = 32
_REMEMBERED_HASHES = 20_000
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
# Chinese and Japanese have no spaces between words.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


@dataclass(frozen=True)
class Original:
    url: str
    # The copy is no page of its own, but a place on the original.
    is_same_page: bool = False


@dataclass(frozen=True)
class _Text:
    url: str
    shingles: frozenset[int]


class OriginalFinder:
    def __init__(self, job: JobContext, links: LinkFilter, exclusions: Exclusions) -> None:
        self._job = job
        self._links = links
        self._exclusions = exclusions
        self._texts: dict[str, _Text | None] = {}
        # The text hash of each original that was read here. An exact copy then costs no request.
        self._hashes: dict[str, str] = {}

    async def original_of(self, entry: Entry, reading: Reading) -> Original | None:
        claim = self._claim_of(reading)
        if not claim:
            self._note_hash(reading)
            return None
        original, share = claim
        if self._links.refusal(original.url, entry.depth):
            return None
        if self._hashes.get(original.url) == reading.text_hash:
            return original
        text = await self._text_at(original.url)
        if not text or self._links.key(text.url) == self._links.key(reading.page.url or ""):
            return None
        own = _shingles(reading)
        shared = len(own & text.shingles)
        if shared and shared >= share * len(own) and shared >= _HALF * len(text.shingles):
            return replace(original, url=text.url)
        return None

    def _note_hash(self, reading: Reading) -> None:
        if len(self._hashes) >= _REMEMBERED_HASHES:
            self._hashes.clear()
        self._hashes[reading.page.url or ""] = reading.text_hash

    def _claim_of(self, reading: Reading) -> tuple[Original, float] | None:
        """The page that this one may be a copy of, and how alike the two must then be."""
        url, canonical = reading.page.url or "", reading.page.metadata.canonical_url
        if plain := without_heading(url, reading):
            return Original(plain, is_same_page=True), _WHOLLY
        # An app's routes all share the canonical URL of its one file.
        if canonical and "#" not in url and self._differ(url, canonical := fetchable(canonical)):
            return Original(canonical), _MOSTLY
        if untranslated := self._untranslated(reading):
            return Original(untranslated), _WHOLLY
        return None

    def _differ(self, url: str, other: str) -> bool:
        """A server that adds or drops the last slash would only send us back."""
        key = self._links.key
        return url != other and key(url.removesuffix("/")) != key(other.removesuffix("/"))

    def _untranslated(self, reading: Reading) -> str | None:
        """/en/a, for an English page at /de/a that links to it."""
        url, language = reading.page.url or "", reading.page.metadata.language
        folder = language_folder(url)
        if not (folder and language) or is_among(folder, [language]):
            return None
        for name in (language, language.lower(), language.partition("-")[0]):
            if (other := url.replace(f"/{folder}/", f"/{name}/", 1)) in reading.links:
                return other if other != url else None
        return None

    async def _text_at(self, url: str) -> _Text | None:
        if url not in self._texts:
            text = await self._read(url)
            if len(self._texts) >= _REMEMBERED_PAGES:
                del self._texts[next(iter(self._texts))]
            self._texts[url] = text
        return self._texts[url]

    async def _read(self, url: str) -> _Text | None:
        """None unless the crawl would report the page, and as an original."""
        job, entry = self._job, Entry(key="", url=url, host=host_of(url))
        claim = Claim(entry, await job.wait_for_permit(entry.host))
        fetch = job.fetch_for(claim, check_redirect=self._links.check_redirect)
        try:
            page: Scraped = await job.scraper.scrape(url, job.options, fetch, yields_item=False)
        except LeftOut:
            return None
        except Exception as error:
            as_page_failure(entry, error)
            return None
        finally:
            await asyncio.sleep(job.pace.delay)
        landed = without_credentials(page.reading.page.url or url)
        onward = self._claim_of(page.reading)
        if self._exclusions.of_page(page) or (onward and self._differ(onward[0].url, url)):
            return None
        self._note_hash(page.reading)
        return _Text(landed, _shingles(page.reading))


def _shingles(reading: Reading) -> frozenset[int]:
    """A hash of each run of three words in the main content."""
    words = _WORD.findall(_LINK_TARGET.sub("]", reading.main_text))
    return frozenset(hash(tuple(words[at : at + 3])) for at in range(max(len(words) - 2, 1)))

"""Compares the default Markdown of real sites with what Chromium shows in their content areas.

    python -m benchmarks.real_sites BUILDS [SITE...]

The sites are built in the folder BUILDS, once, which takes npm, PHP with SQLite and nginx. Each
page's Markdown is left in BUILDS/read. It fails if a site is short of the goal.
"""

import argparse
import asyncio
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt
from playwright.async_api import Browser, async_playwright
from selectolax.lexbor import LexborHTMLParser

from benchmarks.real_sites.sites import SITES, Site, running
from crawler.browser.executable import find_chromium
from crawler.resources import Resources
from crawler.running import open_spider
from crawler.spiders.page import PageSpider
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Problem
from lacewing.settings import FetchSettings

GOAL = 0.995
_LONGEST_RUN = 5
_SHOWN = (Path(__file__).parent / "shown.js").read_text().rstrip(";\n")
# Where each kind of part must be found in our Markdown, once that is HTML again.
_PLACES = {"headings": "h1, h2, h3, h4, h5, h6", "code": "pre, code, td", "cells": "body"}


@dataclass
class Score:
    shown: Counter[str] = field(default_factory=Counter)
    missing: Counter[str] = field(default_factory=Counter)

    def add(self, url: str, shown: dict, markdown: str) -> None:
        tree = LexborHTMLParser(
            MarkdownIt().enable("table").render(markdown).replace("<br", " <br")
        )
        for kind, selector in _PLACES.items():
            ours = "\n".join("".join(words(node.text())) for node in tree.css(selector))
            parts = [part for part in shown[kind] if words(part)]
            lost = [part for part in parts if not is_among(part, ours)]
            self._count(url, kind, len(parts), lost)
        theirs = Counter(words(shown["text"]))
        self._count(url, "words", theirs.total(), list((theirs - words_in(tree)).elements()))

    def _count(self, url: str, kind: str, shown: int, lost: list[str]) -> None:
        self.shown[kind] += shown
        self.missing[kind] += len(lost)
        if lost:
            examples = Counter(part[:50] for part in lost).most_common(12)
            print(f"  {url} lacks {len(lost)} of {shown} {kind}: {examples}", file=sys.stderr)

    @property
    def share_of_words(self) -> float:
        return 1 - self.missing["words"] / self.shown["words"]

    @property
    def meets_goal(self) -> bool:
        return self.share_of_words >= GOAL and not any(self.missing[kind] for kind in _PLACES)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def words_in(tree: LexborHTMLParser) -> Counter[str]:
    """With the languages of fences, and with runs of words joined: `innerText` joins some that
    only a margin parts."""
    apart = words(tree.text(separator=" "))
    found = Counter(words(tree.text())) | Counter(apart)
    for length in range(2, _LONGEST_RUN + 1):
        found |= Counter("".join(apart[at : at + length]) for at in range(len(apart) - length + 1))
    fences = (node.attributes["class"] for node in tree.css("code[class]"))
    return found + Counter(name.removeprefix("language-") for name in fences)


def is_among(part: str, ours: str) -> bool:
    """Line by line, since Markdown puts the markers of lists and footnotes between them."""
    return all("".join(words(line)) in ours for line in part.splitlines())


async def shown_at(browser: Browser, url: str, site: Site) -> dict:
    page = await browser.new_page(viewport={"width": 1280, "height": 800})
    await page.goto(url, wait_until="networkidle", timeout=0)
    await page.locator(site.content).first.wait_for(timeout=30_000)
    before = None
    while before != (before := await page.evaluate("document.body.innerText.length")):
        await asyncio.sleep(0.5)
    shown = await page.evaluate(_SHOWN, [site.content, site.controls])
    await page.close()
    return shown


async def main(builds: Path, names: list[str]) -> bool:
    settings = FetchSettings(allow_networks=["127.0.0.1/32"], host_rps=0)
    (builds / "read").mkdir(parents=True, exist_ok=True)
    scores = {name: Score() for name in names}
    async with (
        async_playwright() as playwright,
        open_spider(PageSpider, Resources(settings)) as spider,
    ):
        browser = await playwright.chromium.launch(
            executable_path=find_chromium(settings),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        print("| Site | Pages | Rendered | Words | Headings | Code blocks | Table cells |")
        for name, score in scores.items():
            site, rendered = SITES[name], 0
            with running(site, builds) as origin:
                for number, path in enumerate(site.paths):
                    url = f"{origin}/{path}"
                    try:
                        scraped = await spider.scraper.scrape(url, ScrapeOptions(timeout=120))
                        markdown = scraped.reading.page.markdown
                        rendered += scraped.reading.page.strategy != "static"
                    except Problem as problem:
                        print(f"  {url}: {problem}", file=sys.stderr)
                        markdown = ""
                    (builds / "read" / f"{name}-{number}.md").write_text(markdown)
                    score.add(url, await shown_at(browser, url, site), markdown)
            parts = [f"{score.shown[k] - score.missing[k]} of {score.shown[k]}" for k in _PLACES]
            row = [name, len(site.paths), rendered, f"{score.share_of_words:.2%}", *parts]
            print("|", " | ".join(map(str, row)), "|", flush=True)
        await browser.close()
    return all(score.meets_goal for score in scores.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("builds", type=Path)
    parser.add_argument("sites", nargs="*", help=f"any of {', '.join(SITES)}")
    given = parser.parse_args()
    sys.exit(not asyncio.run(main(given.builds.resolve(), given.sites or list(SITES))))

import pytest

from crawler.crawling.context import JobContext
from crawler.crawling.local import LocalFrontier
from crawler.fetching.state import Fetch
from crawler.running import run_job
from crawler.spiders.jobs import CrawlSpider
from lacewing.options.jobs import CrawlOptions
from lacewing.options.schema import load
from lacewing.options.scrape import ScrapeOptions
from lacewing.problems import Problem
from tests.fetching.conftest import Resident
from tests.harness.site import Reply

PROSE = "The harbour lights came on one by one as the ferry turned for home."


class Renders(Resident):
    def scraping(self, url, state=None, observe=None, **given):
        options = load(ScrapeOptions, {"only_main_content": False, **given})
        fetch = Fetch.for_options(options, **{"urgent": True, **(state or {})})
        return self.start(self.scraper.scrape(url, options, fetch, observe=observe))

    def page(self, url, **given):
        return self.scraping(url, **given).result().reading.page

    def text(self, url, mode="dynamic", **given):
        return self.page(url, mode=mode, **given).markdown

    def refusal(self, url, **given):
        with pytest.raises(Problem) as caught:
            self.page(url, **given)
        return caught.value

    def crawl(self, url, shared=None, **given):
        """The frontier, and all that was committed to it."""
        commits = []

        async def keep(committed):
            commits.append(committed)

        async def work():
            options = load(CrawlOptions, {"url": url, "sitemap": "skip", **given})
            frontier = LocalFrontier.for_crawl(options, self.spider.limiter, keep)
            job = JobContext(frontier, options, **shared or {})
            await run_job(CrawlSpider, job, self.scraper.resources)
            return frontier

        return self.run(work()), commits


def html(body, script="", style=""):
    return (
        f"<!doctype html><html lang='en'><title>A page</title><style>{style}</style>"
        f"<body>{body}<script>{script}</script></body></html>"
    )


def shell(script, body=""):
    """A page with nothing but a place for its script to write in, which is `app`."""
    return html(f"{body}<div id='app'></div>", script)


def built(text):
    return shell(f"app.innerHTML = `<p>{text}</p>`")


def plain(text, **more):
    return Reply(text, content_type="text/plain", **more)


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)

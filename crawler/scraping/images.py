"""Downloading a page's images, under the same guard, robots.txt and limits as the page."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from scrapy.http import Response

from crawler.fetching.state import MAX_BODY_BYTES, Fetch
from crawler.processes.pool import ProcessPool
from lacewing.options.reading import ImageOptions
from lacewing.page import Image, Page
from lacewing.problems import Code, Problem

IMAGES_AT_ONCE = 4
MAX_TOTAL_BYTES = MAX_BODY_BYTES
# Kept back from the page's budget, so that a slow image does not cost the caller the page.
RESERVE_SECONDS = 0.25


@dataclass
class ImageDownloads:
    download: Callable[[str, Fetch], Awaitable[Response]]
    pool: ProcessPool
    options: ImageOptions
    page_fetch: Fetch
    total_bytes: int = 0

    async def add_to(self, page: Page) -> Page:
        """The page with its images' data. One that fails is left out, with a warning."""
        turns = asyncio.Semaphore(IMAGES_AT_ONCE)

        async def attempt(image: Image) -> Image | str:
            try:
                async with turns:
                    return await self._blob(image)
            except Problem as problem:
                if problem.code is Code.UNAVAILABLE:
                    raise
                return f"The image {image.url[:200]} was left out. {problem.detail}"

        outcomes = await asyncio.gather(*map(attempt, page.images or []))
        return replace(
            page,
            images=[outcome for outcome in outcomes if isinstance(outcome, Image)],
            warnings=page.warnings + [outcome for outcome in outcomes if isinstance(outcome, str)],
        )

    async def _blob(self, image: Image) -> Image:
        # Pillow is loaded only where images are asked for.
        from lacewing.reading.extras.images import process_image

        fetch = self._fetch_for_image()
        response = await self.download(image.url, fetch)
        if response.status != 200:
            raise Problem(Code.STATUS, f"It answered {response.status}.")
        task = partial(process_image, response.body, self.options.image_process)
        blob = await self.pool.run(task, fetch.remaining)
        if self.total_bytes + len(blob.data) > MAX_TOTAL_BYTES:
            raise Problem(
                Code.UPSTREAM_TOO_LARGE, f"A page's images may total {MAX_TOTAL_BYTES >> 20} MB."
            )
        self.total_bytes += len(blob.data)
        return blob.attach_to(image)

    def _fetch_for_image(self) -> Fetch:
        page = self.page_fetch
        return Fetch(
            timeout=page.timeout - RESERVE_SECONDS,
            started=page.started + page.waited,
            # With no origin known, the headers would go to the image's host.
            headers=page.headers if page.origin else {},
            origin=page.origin,
            cookies=page.cookies,
            urgent=page.urgent,
            under_way=True,
            max_bytes=self.options.max_image_size_kb * 1024,
        )

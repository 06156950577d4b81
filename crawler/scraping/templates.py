"""Learns which of a site's templates need a browser, by reading a few of their pages both ways."""

import asyncio
import re
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from crawler.fetching.state import Fetch
from lacewing.reading.source import Reading

# How many pages must gain nothing before the rest of their template are left static.
SAMPLES = 3
# A site may name the same useless box anew on every page.
MOST_IDLE_SAMPLES = 18
_LEAST_NEW_WORDS = 3
_WORD = re.compile(r"\w+")
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")


@dataclass
class Template:
    needs_browser: bool = False
    idle_samples: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class TemplateEvidence:
    """A template is the pages in one top folder of a host that have the same unfilled parts."""

    def __init__(self) -> None:
        self._templates: defaultdict[object, Template] = defaultdict(Template)
        self._idle_samples = 0

    def template_of(self, reading: Reading) -> Template | None:
        """None for a page that there is no reason to render."""
        if not reading.unfilled:
            return None
        parts = urlsplit(reading.page.url or "")
        folder = parts.path.rstrip("/").rpartition("/")[0].split("/")[:2]
        key = (parts.netloc, *folder, reading.unfilled)
        is_spent = self._idle_samples >= MOST_IDLE_SAMPLES
        return self._templates.get(key) if is_spent else self._templates[key]

    @asynccontextmanager
    async def turn_to_sample(self, template: Template, fetch: Fetch) -> AsyncIterator[bool]:
        """Whether this page is a sample. The others wait for it, and not out of their own time."""
        asked = time.monotonic()
        async with template.lock:
            fetch.waited += time.monotonic() - asked
            is_open = template.idle_samples < SAMPLES and self._idle_samples < MOST_IDLE_SAMPLES
            yield is_open and fetch.may_be_sample and not template.needs_browser

    def record(self, template: Template, static: Reading, rendered: Reading | None) -> None:
        """`rendered` is None if the browser failed."""
        if rendered and adds_content(static, rendered):
            template.needs_browser = True
        else:
            template.idle_samples += 1
            self._idle_samples += 1


def adds_content(static: Reading, rendered: Reading) -> bool:
    """Whether scripts put a number or a few words into the main content."""
    sides = rendered.comparison
    if not sides or not sides.blocks_only_in_rendered:
        return False
    new = _words(rendered) - _words(static)
    return new.total() >= _LEAST_NEW_WORDS or any(word[0].isdigit() for word in new)


def _words(reading: Reading) -> Counter[str]:
    return Counter(_WORD.findall(_LINK_TARGET.sub("", reading.main_text)))

"""Finding the sites and spiders that ship, that packages install, and in the user's folders."""

import inspect
import logging
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.resources import files
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any
from zlib import crc32

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.spider import iter_spider_classes

from lacewing.problems import Problem
from lacewing.site_index import BrokenSite, SpiderInfo
from sites.authoring import Site
from sites.catalog.catalog import Catalog
from sites.describing import describe
from sites.scraping.site_spider import SiteSpider
from sites.settings import own_entry_points, own_folders

SPIDER_FILE = "spider.py"
_SHIPPED = Path(__file__).parent
_IS_A_FOLDER = f"A site is a folder with a {SPIDER_FILE}, as `lacewing sites new` makes."
_DEFINES_SPIDER = re.compile(rb"^class \w+\([^)]*(?:Spider|Site)\b", re.MULTILINE)
_BUILT_IN = ("page", "crawl", "batch", "map")

logger = logging.getLogger(__name__)


@dataclass
class Registry:
    """The sites by domain, the ordinary spiders by name, and those that could not be loaded."""

    sites: dict[str, type[Site]] = field(default_factory=dict)
    spiders: dict[str, type[Spider]] = field(default_factory=dict)
    broken: list[BrokenSite] = field(default_factory=list)
    _instances: dict[str, Site] = field(default_factory=dict)

    @cached_property
    def catalog(self) -> Catalog:
        entries = [describe(self.sites[domain]).entry for domain in sorted(self.sites)]
        spiders = [
            SpiderInfo(name, inspect.cleandoc(self.spiders[name].__doc__ or ""))
            for name in sorted(self.spiders)
        ]
        return Catalog(entries, self.broken, spiders)

    def site(self, host: str) -> type[Site]:
        return self.sites[self.catalog.site(host).domain]

    def spider(self, domain: str) -> Site:
        """The site's one instance. It has no crawler, so another spider must fetch for it."""
        if domain not in self._instances:
            self._instances[domain] = self.sites[domain]()
        return self._instances[domain]

    def add(self, source: str, load: Callable[[], Any]) -> None:
        """`load` gives a site or a module. Any failure is noted, and harms no other."""
        try:
            loaded = load()
            spiders = _spiders_in(loaded)
            found = sites_in(loaded, may_be_none=bool(spiders))
            for spider in spiders:
                if self.spiders.get(spider.name, spider) is not spider or spider.name in _BUILT_IN:
                    raise ValueError(f"Another spider is already called {spider.name!r}.")
            for site in found:
                describe(site)
                if (rival := self.sites.get(site.domain)) and not _is_replaced_by(rival, site):
                    raise ValueError(f"{folder_of(rival)} already serves {site.domain}.")
        except (Exception, SystemExit) as error:
            self.broken.append(BrokenSite(source, _explain(error)))
        else:
            self.sites.update((site.domain, site) for site in found)
            self.spiders.update((spider.name, spider) for spider in spiders)


@cache
def installed() -> Registry:
    """A user's site takes the place of one that ships for the same domain."""
    registry = Registry()
    for folder in files("sites").iterdir():
        if folder.joinpath(SPIDER_FILE).is_file():
            module = f"sites.{folder.name}.spider"
            registry.add(module, partial(import_module, module))
    for point in own_entry_points():
        registry.add(point.value, point.load)
    for root in own_folders():
        for path in _candidates(root):
            registry.add(
                str(path), partial(_import_file if path.is_file() else import_folder, path)
            )
    return registry


def find_site(domain: str, revision: str) -> Site | None:
    """The site that another process described, unless this one has other code for it."""
    site = installed().sites.get(domain)
    return (
        installed().spider(domain) if site and describe(site).entry.revision == revision else None
    )


def import_folder(folder: Path) -> ModuleType:
    """The folder's spider, in a package of its own, so that it can import its neighbours."""
    if not folder.exists():
        raise ValueError("There is no such folder. Check LACEWING_SITES_PATH.")
    if not (folder / SPIDER_FILE).is_file():
        raise ValueError(_IS_A_FOLDER)
    if folder.parent == _SHIPPED.resolve():
        return import_module(f"sites.{folder.name}.spider")
    package = ModuleSpec(f"lacewing_site_{crc32(os.fsencode(folder)):08x}", None, is_package=True)
    package.submodule_search_locations = [str(folder)]
    sys.modules.setdefault(package.name, module_from_spec(package))
    return import_module(f"{package.name}.spider")


def _import_file(path: Path) -> ModuleType:
    """An ordinary spider's file, under the name that it has in its own Scrapy project, if any."""
    root = path.parent
    while (root / "__init__.py").is_file():
        root = root.parent
    if str(root) not in sys.path:
        sys.path.append(str(root))
    name = ".".join(path.relative_to(root).with_suffix("").parts)
    if (spec := find_spec(name)) and spec.origin != str(path):
        raise ValueError(f"Python already has a module called {name}. Rename the file.")
    module = import_module(name)
    if sites_in(module, may_be_none=True):
        raise ValueError(_IS_A_FOLDER)
    return module


def _spiders_in(loaded: Any) -> list[type[Spider]]:
    spiders = iter_spider_classes(loaded) if isinstance(loaded, ModuleType) else ()
    return [spider for spider in spiders if not issubclass(spider, Site)]


def sites_in(loaded: Any, *, may_be_none: bool = False) -> list[type[Site]]:
    members = [loaded]
    if isinstance(loaded, ModuleType):
        # A site that is imported only to be extended is not this module's.
        members = [one for one in vars(loaded).values() if _is_from(one, loaded)]
    found = [one for one in members if isinstance(one, type) and issubclass(one, Site)]
    if (found := [site for site in found if "domain" in vars(site)]) or may_be_none:
        return found
    raise ValueError("It has no subclass of Site with a `domain`, and no Spider with a `name`.")


def folder_of(site: type[Site]) -> Path:
    return Path(sys.modules[site.__module__].__file__ or "").parent


def report_broken() -> None:
    for broken in installed().broken:
        logger.warning("The site in %s was not loaded: %s", broken.source, broken.error)


class SiteLoader(SpiderLoader):
    """Scrapy's SPIDER_LOADER_CLASS: its usual spiders, and those of the registry."""

    def __init__(self, settings: BaseSettings) -> None:
        super().__init__(settings)
        self._spiders.update(installed().spiders)
        for domain, site in installed().sites.items():
            self._spiders[domain] = SiteSpider.of(site, find_site)
        report_broken()


def _candidates(root: Path) -> Iterator[Path]:
    """Folders with Python in them, and files that define a spider or were meant as a site."""
    if (root / SPIDER_FILE).is_file() or not root.is_dir():
        yield root
    elif root != _SHIPPED.resolve():
        for path in sorted(root.glob("[!._]*")):
            is_spider = path.suffix == ".py" and _DEFINES_SPIDER.search(path.read_bytes())
            if is_spider or any(path.glob("*.py")):
                yield path


def _is_from(member: Any, module: ModuleType) -> bool:
    return f"{getattr(member, '__module__', '')}.".startswith(f"{module.__name__}.")


def _is_replaced_by(rival: type[Site], site: type[Site]) -> bool:
    return rival is site or folder_of(rival).parent == _SHIPPED


def _explain(error: BaseException) -> str:
    if isinstance(error, Problem):
        return error.detail
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).name == SPIDER_FILE]
    where = f" ({SPIDER_FILE}, line {lines[-1]})" if lines else ""
    kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
    return f"{kind}{error}{where}"

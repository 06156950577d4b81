"""One site's declarations, and the addresses of its pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from crawler.policy.keys import plain_query, split_url
from lacewing.options.schema import snake_case
from lacewing.problems import Code, Problem, invalid
from lacewing.spelling import nearest
from lacewing.urls import bare_host, clean_url
from sites.catalog.limits import RateLimit, Ttl
from sites.catalog.locales import Locales, Place
from sites.catalog.patterns import Params, UrlPattern


class Mismatch(Problem):
    """A request that fits no installed site, page or version. Its `facts` go in the envelope."""

    facts: Mapping[str, str] = {}

    def with_facts(self, **facts: str) -> Self:
        self.facts = facts
        return self


@dataclass(frozen=True, kw_only=True)
class ResourceEntry:
    name: str
    description: str
    # Its schema's name, then the names of those that the schema extends.
    types: list[str]
    is_list: bool
    json_schema: dict[str, Any]
    ttl: Ttl


@dataclass(frozen=True, kw_only=True)
class PageEntry:
    """A kind of page, and the resources that it provides. The first template is the one fetched."""

    templates: list[str]
    defaults: Params
    resources: list[ResourceEntry]
    paginated: bool

    @cached_property
    def patterns(self) -> list[UrlPattern]:
        first, *others = self.templates
        return [UrlPattern(first, self.defaults), *map(UrlPattern, others)]

    def named(self, names: list[str] | None) -> list[ResourceEntry]:
        """These of its resources, or all of them."""
        known = {resource.name: resource for resource in self.resources}
        for name in names or ():
            if snake_case(name) not in known:
                raise invalid(
                    f"This page has no resource `{name[:100]}`.",
                    f"It provides: {', '.join(known)}.",
                )
        return [known[name] for name in dict.fromkeys(map(snake_case, names or known))]


@dataclass(frozen=True, kw_only=True)
class Address:
    """One page to extract. The next page of a list differs only in `url`."""

    url: str
    # The first template of its kind of page.
    template: str
    params: Params
    locale: str | None


@dataclass(frozen=True, kw_only=True)
class SiteEntry:
    domain: str
    name: str
    description: str
    version: str
    # Changes with the site's code, schemas and mirrors, so that cached data always fits them.
    revision: str
    scheme: str
    needs_browser: bool
    rate_limit: RateLimit
    locales: Locales | None
    pages: list[PageEntry]
    # JSON Schemas by type name.
    schemas: dict[str, dict[str, Any]]

    @cached_property
    def hosts(self) -> list[str]:
        """Without `www.`, which never tells two sites apart."""
        others = self.locales.marks.values() if self.locales and self.locales.by == "host" else ()
        return list(dict.fromkeys(host.removeprefix("www.") for host in (self.domain, *others)))

    @property
    def resources(self) -> list[ResourceEntry]:
        return [resource for page in self.pages for resource in page.resources]

    def owns(self, url: str) -> bool:
        return bare_host(url) in self.hosts

    def locale_of(self, host: str) -> str | None:
        """The locale that this host stands for, if hosts do."""
        if host and self.locales and self.locales.by == "host":
            return self.locales.remove(Place(host.strip().lower(), "/", []))[1]
        return None

    def page_at(self, address: Address) -> PageEntry:
        return next(page for page in self.pages if page.templates[0] == address.template)

    def address_of(self, resource: str, params: Mapping[str, Any], locale: str | None) -> Address:
        """Where a resource with these parameters is."""
        name = snake_case(resource)
        for page in self.pages:
            if any(entry.name == name for entry in page.resources):
                return self._address(page, params, locale, [])
        names = [entry.name for entry in self.resources]
        guess = f" Did you mean `{meant}`?" if (meant := nearest(name, names)) else ""
        raise Problem(
            Code.NOT_FOUND,
            f"{self.domain} has no resource `{resource}`.{guess}",
            hint=f"Its resources are: {', '.join(names)}.",
        )

    def address_at(self, url: str, locale: str | None = None) -> Address:
        """What a URL of this site is. A `locale` replaces the URL's own."""
        host, path, query, _ = split_url(url)
        place = Place(host, path, list(filter(None, plain_query(query).split("&"))))
        if self.locales:
            place, own_locale = self.locales.remove(place)
            locale = locale or own_locale
        for pattern, page in self._most_specific_first if self.owns(url) else ():
            if found := pattern.match(place.path, place.pairs):
                return self._address(page, found[0], locale, found[1])
        templates = ", ".join(page.templates[0] for page in self.pages)
        raise Mismatch(
            Code.NO_MATCHING_RESOURCE,
            f"{self.domain} has no resource at {host}{path[:200]}.",
            hint=f"Its pages are: {templates}.",
        )

    @cached_property
    def _most_specific_first(self) -> list[tuple[UrlPattern, PageEntry]]:
        pairs = [(pattern, page) for page in self.pages for pattern in page.patterns]
        return sorted(pairs, key=lambda pair: -pair[0].specificity)

    def _address(
        self, page: PageEntry, given: Mapping[str, Any], locale: str | None, other_pairs: list[str]
    ) -> Address:
        """Other pairs stay in the query, since one such as `page=2` changes what is on the page."""
        params = page.patterns[0].check(given)
        path, pairs = page.patterns[0].build(params)
        place = Place(self.domain, path, pairs + other_pairs)
        if self.locales:
            locale = self.locales.check(locale) if locale else self.locales.default
            place = self.locales.add(place, locale)
        elif locale:
            raise invalid(f"`locale` cannot apply: {self.domain} has none.", "Drop `locale`.")
        query = "?" + "&".join(place.pairs) if place.pairs else ""
        url = clean_url(f"{self.scheme}://{place.host}{place.path}{query}")
        return Address(url=url, template=page.templates[0], params=params, locale=locale)

"""All the sites that are installed, and those that would be if they were not broken."""

from dataclasses import dataclass, field
from functools import cached_property

from lacewing.options.typed import ExtractRequest, PageChoice, SpiderArguments, major_of
from lacewing.problems import Code, Problem, invalid
from lacewing.site_index import BrokenSite, SpiderInfo
from sites.catalog.entries import Address, Mismatch, ResourceEntry, SiteEntry


@dataclass(frozen=True)
class Catalog:
    sites: list[SiteEntry]
    broken: list[BrokenSite]
    spiders: list[SpiderInfo] = field(default_factory=list)

    def site(self, host: str) -> SiteEntry:
        host = host.strip().lower()
        if found := self._by_host.get(host.removeprefix("www.")):
            return found
        note = " Some failed to load: see `lacewing sites list`." if self.broken else ""
        detail = f"No typed site serves {host[:300]}.{note}"
        raise Mismatch(Code.NO_MATCHING_SITE, detail).with_facts(hostname=host)

    def check_spider(self, name: str) -> None:
        if all(spider.name != name for spider in self.spiders):
            note = " Some failed to load." if self.broken else ""
            hint = "/v1/spiders lists those in LACEWING_SITES_PATH."
            raise Problem(Code.NOT_FOUND, f"There is no spider {name!r}.{note}", hint=hint)

    @cached_property
    def _by_host(self) -> dict[str, SiteEntry]:
        # A site's own domain beats another site's locale.
        locales = {host: site for site in self.sites for host in site.hosts}
        return locales | {site.hosts[0]: site for site in self.sites}


def check_version(site: SiteEntry, expected: str | None) -> None:
    if expected and major_of(expected) != major_of(site.version):
        detail = f"{site.domain} is installed in version {site.version}, not {expected}."
        raise Mismatch(Code.SITE_VERSION_MISMATCH, detail).with_facts(
            site=site.domain, client_version=expected, server_version=site.version
        )


def chosen_resources(site: SiteEntry, address: Address, choice: PageChoice) -> list[ResourceEntry]:
    page = site.page_at(address)
    if choice.paginate and not page.paginated:
        raise invalid("`paginate` cannot apply: this page has no next page.", "Drop `paginate`.")
    return page.named(choice.resources)


def address_for(
    site: SiteEntry, given: SpiderArguments | ExtractRequest, host: str = ""
) -> Address:
    check_version(site, given.version)
    if given.url and not (given.resource or given.params):
        return site.address_at(given.url, given.locale)
    if given.resource and not given.url:
        return site.address_of(given.resource, given.params, given.locale or site.locale_of(host))
    names = ", ".join(resource.name for resource in site.resources)
    raise invalid(
        "Give either `url`, or `resource` and its parameters.", f"The resources are: {names}."
    )

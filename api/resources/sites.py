"""Which typed sites are installed, and which schemas they provide. Nothing here fetches."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from api.routing import Routes
from api.services import services
from lacewing.options.declare import Options, option
from lacewing.site_index import SchemaList, SchemaProviders, SiteDetail, SiteList, SpiderList
from sites.catalog import index
from worker.typed import drift

routes = Routes("sites", "/v1", "The typed sites that are installed, and their schemas.", "read")


@dataclass(frozen=True, kw_only=True)
class SchemaQuery(Options):
    site: str | None = option(None, "Whose schema, where sites have different ones of this name.")


# A key that may extract must be able to learn what there is to extract.
@routes.serve("GET", "/sites", also="scrape")
def list_sites() -> SiteList:
    """List the sites with their resources, and any that failed to load."""
    return index.site_list(services().extractions.catalog())


@routes.serve("GET", "/sites/<domain>", also="scrape")
def show_site(domain: str) -> SiteDetail:
    """Show a site's schemas, locales and limits, and how its latest extractions went."""
    site = services().extractions.catalog().site(domain)
    return index.site_detail(site, partial(drift.health, services().backend.redis, site))


@routes.serve("GET", "/spiders", also="batch")
def list_spiders() -> SpiderList:
    """List the ordinary Scrapy spiders that /v1/run can start, and any that failed to load."""
    catalog = services().extractions.catalog()
    return SpiderList(catalog.spiders, catalog.broken)


@routes.serve("GET", "/schemas")
def list_schemas() -> SchemaList:
    """List the types that the sites provide."""
    return index.schema_list(services().extractions.catalog())


@routes.serve("GET", "/schemas/<name>", gives=["application/json"])
def show_schema(query: SchemaQuery, name: str) -> dict[str, Any]:
    """Show a type's JSON Schema."""
    return index.json_schema(services().extractions.catalog(), name, query.site)


@routes.serve("GET", "/schemas/<name>/sites")
def list_providers(name: str) -> SchemaProviders:
    """List the resources that provide a type."""
    return index.providers_of(services().extractions.catalog(), name)

"""The catalog as discovery shows it."""

from collections.abc import Callable
from typing import Any

from lacewing.problems import Code, Problem
from lacewing.site_index import (
    LocaleInfo,
    ParameterInfo,
    ResourceDetail,
    ResourceHealth,
    ResourceInfo,
    SchemaInfo,
    SchemaList,
    SchemaProvider,
    SchemaProviders,
    SiteDetail,
    SiteInfo,
    SiteList,
)
from lacewing.spelling import nearest
from sites.catalog.catalog import Catalog
from sites.catalog.entries import PageEntry, ResourceEntry, SiteEntry

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def site_list(catalog: Catalog) -> SiteList:
    return SiteList(list(map(_site_info, catalog.sites)), catalog.broken)


def site_detail(site: SiteEntry, health_of: Callable[[str], ResourceHealth]) -> SiteDetail:
    info, locales = _site_info(site), site.locales
    resources = [
        ResourceDetail(
            **vars(summary),
            ttl=vars(entry.ttl),
            json_schema=entry.json_schema,
            health=health_of(entry.name),
        )
        for summary, entry in zip(info.resources, site.resources, strict=True)
    ]
    about: dict[str, Any] = {**vars(info), "resources": resources}
    return SiteDetail(
        **about,
        locales=LocaleInfo(locales.by, locales.default, list(locales.marks)) if locales else None,
        rate_limit=vars(site.rate_limit),
        needs_browser=site.needs_browser,
    )


def schema_list(catalog: Catalog) -> SchemaList:
    return SchemaList(
        [
            SchemaInfo(name, [site.domain for site in catalog.sites if name in site.schemas])
            for name in _schema_names(catalog)
        ]
    )


def providers_of(catalog: Catalog, type_name: str) -> SchemaProviders:
    """A resource provides its own type, and each one that it extends."""
    name = _schema_named(catalog, type_name)
    return SchemaProviders(
        [
            SchemaProvider(site.domain, site.name, resource.name)
            for site in catalog.sites
            for resource in site.resources
            if name in resource.types
        ]
    )


def json_schema(catalog: Catalog, type_name: str, domain: str | None) -> dict[str, Any]:
    if domain:
        catalog = Catalog([catalog.site(domain)], [])
    name = _schema_named(catalog, type_name)
    first, *others = [site for site in catalog.sites if name in site.schemas]
    if any(site.schemas[name] != first.schemas[name] for site in others):
        raise Problem(
            Code.CONFLICT,
            f"Several sites have a {name} of their own.",
            hint=f"Choose with `site`: {', '.join(site.domain for site in (first, *others))}.",
        )
    return {"$schema": _DIALECT, **first.schemas[name]}


def _site_info(site: SiteEntry) -> SiteInfo:
    return SiteInfo(
        domain=site.domain,
        name=site.name,
        description=site.description,
        version=site.version,
        resources=[_resource_info(page, one) for page in site.pages for one in page.resources],
    )


def _resource_info(page: PageEntry, resource: ResourceEntry) -> ResourceInfo:
    params = {
        name: ParameterInfo(
            type="integer" if parameter.kind == "int" else "string",
            required=name not in page.defaults,
            default=page.defaults.get(name),
        )
        for name, parameter in page.patterns[0].parameters.items()
    }
    return ResourceInfo(
        name=resource.name,
        description=resource.description,
        schema=resource.types[0],
        is_list=resource.is_list,
        params=params,
        url_pattern=page.templates[0],
        paginated=page.paginated,
    )


def _schema_names(catalog: Catalog) -> list[str]:
    return sorted({name for site in catalog.sites for name in site.schemas})


def _schema_named(catalog: Catalog, spelling: str) -> str:
    names = {name.lower(): name for name in _schema_names(catalog)}
    if name := names.get(spelling.lower()):
        return name
    meant = nearest(spelling, names.values())
    raise Problem(
        Code.NOT_FOUND,
        f"No site provides the type {spelling[:100]!r}.",
        hint=f"Did you mean {meant}?" if meant else "/v1/schemas lists the types.",
    )

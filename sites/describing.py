"""From a site's class to its entry in the catalog, checking each declaration on the way."""

import inspect
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import orjson
from pydantic import TypeAdapter

from lacewing.options.typed import major_of
from sites.authoring import Site
from sites.authoring.resources import Resource, Url
from sites.authoring.schemas import Schema, Thing
from sites.catalog.entries import PageEntry, ResourceEntry, SiteEntry
from sites.mirrors import Mirrors

DOMAIN = re.compile(r"(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*")
_RESOURCE_NAME = re.compile(r"[a-z][a-z0-9_]*")


@dataclass(frozen=True)
class Provider:
    """A resource, ready to run."""

    resource: Resource
    adapter: TypeAdapter[Any]
    entry: ResourceEntry
    # The JSON Schemas of its type and of those that it extends, by name.
    schemas: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Description:
    """A site's entry in the catalog, and what is needed to run it."""

    entry: SiteEntry
    providers: list[Provider]
    mirrors: Mirrors

    def on_page(self, template: str) -> list[Provider]:
        return [one for one in self.providers if one.resource.url.pattern == template]


_descriptions: dict[type[Site], Description] = {}


def describe(site: type[Site]) -> Description:
    """Raises `ValueError` for a declaration that cannot work."""
    if site in _descriptions:
        return _descriptions[site]
    _check_site(site)
    providers = list(map(_provider, _resources_of(site)))
    names = [provider.entry.name for provider in providers]
    if not names or len(set(names)) < len(names):
        raise ValueError("A site needs at least one @resource, and a different name for each.")
    mirrors = Mirrors.from_environment(site.mirror_root)
    schemas = {name: one for provider in providers for name, one in provider.schemas.items()}
    source = inspect.getsource(sys.modules[site.__module__])
    fingerprint = [site.version, schemas, source, mirrors.origins]
    entry = SiteEntry(
        domain=site.domain,
        name=site.title or site.domain,
        description=inspect.cleandoc(site.__doc__ or ""),
        version=site.version,
        revision=sha256(orjson.dumps(fingerprint)).hexdigest()[:16],
        scheme=site.scheme,
        needs_browser=site.needs_browser,
        rate_limit=site.rate_limit,
        locales=site.locales,
        pages=list(_pages(providers, site.needs_browser)),
        schemas=schemas,
    )
    return _descriptions.setdefault(site, Description(entry, providers, mirrors))


def _check_site(site: type[Site]) -> None:
    if not DOMAIN.fullmatch(site.domain):
        raise ValueError(
            f"The domain {site.domain!r} must be a host name in lower case, such as example.com."
        )
    try:
        major_of(str(site.version))
    except ValueError as error:
        raise ValueError(f"`version` {error}.") from None
    if not isinstance(site.version, str) or site.scheme not in ("http", "https"):
        raise ValueError('`version` is a text such as "1.0.0", and `scheme` is "https" or "http".')


def _resources_of(site: type[Site]) -> list[Resource]:
    """In the order in which they are written, a base class's first."""
    members = {name: one for kind in reversed(site.__mro__) for name, one in vars(kind).items()}
    marks = (getattr(member, "resource", None) for member in members.values())
    return [mark for mark in marks if isinstance(mark, Resource)]


def _provider(resource: Resource) -> Provider:
    if not _RESOURCE_NAME.fullmatch(resource.name):
        raise ValueError(f"The resource name {resource.name!r} must be in snake_case.")
    returned: Any = get_type_hints(resource.method, include_extras=True).get("return")
    bare = get_args(returned)[0] if get_origin(returned) is Annotated else returned
    is_list = get_origin(bare) is list
    model = get_args(bare)[0] if is_list else bare
    if not (isinstance(model, type) and issubclass(model, Schema)):
        raise ValueError(
            f"`{resource.name}` needs a return annotation that is a Schema or a list of one,"
            " such as `-> Product`."
        )
    adapter: TypeAdapter[Any] = TypeAdapter(returned)
    json_schema = adapter.json_schema(mode="serialization", by_alias=True)
    schemas = {json_schema["title"]: json_schema} if is_list and "title" in json_schema else {}
    for kind in model.__mro__:
        if issubclass(kind, Schema) and kind not in (Schema, Thing):
            schemas[kind.__name__] = kind.model_json_schema(mode="serialization")
    entry = ResourceEntry(
        name=resource.name,
        description=inspect.getdoc(resource.method) or "",
        types=list(schemas),
        is_list=is_list,
        json_schema=json_schema,
        ttl=resource.ttl,
    )
    return Provider(resource, adapter, entry, schemas)


def _pages(providers: list[Provider], needs_browser: bool) -> Iterator[PageEntry]:
    urls: dict[str, Url] = {}
    for provider in providers:
        url = provider.resource.url
        if urls.setdefault(url.pattern, url) != url:
            raise ValueError(f"{url.pattern} is declared in two ways. Share one Url between them.")
    for url in urls.values():
        page = PageEntry(
            templates=[url.pattern, *url.also],
            defaults=url.defaults,
            resources=[one.entry for one in providers if one.resource.url == url],
            paginated=url.paging is not None,
        )
        _check_page(page, url, needs_browser)
        yield page


def _check_page(page: PageEntry, url: Url, needs_browser: bool) -> None:
    first, *others = page.patterns
    names = first.parameters.keys()
    for other in others:
        if not names - first.defaults.keys() <= other.parameters.keys() <= names:
            raise ValueError(f"{other.template} must have the parameters of {first.template}.")
    if page.paginated and not any(resource.is_list for resource in page.resources):
        raise ValueError(f"{url.pattern} has `paging`, but no resource that is a list.")
    if url.wait_for and not needs_browser:
        raise ValueError(f"{url.pattern} has `wait_for`, which needs `needs_browser = True`.")

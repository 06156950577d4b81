"""Fetching a site from another origin, while its data keeps the site's own URLs."""

from dataclasses import dataclass
from typing import Self

from lacewing.urls import bare_host, origin_of, without_credentials
from sites.settings import SiteSettings


@dataclass(frozen=True)
class MirrorRoute:
    """URLs that begin with `public` are fetched from `mirror`."""

    public: str
    mirror: str

    def to_mirror(self, url: str) -> str:
        return self.mirror + url.removeprefix(self.public)

    def to_public(self, url: str) -> str:
        mirror = without_credentials(self.mirror)
        return self.public + url.removeprefix(mirror) if url.startswith(f"{mirror}/") else url


@dataclass(frozen=True)
class Mirrors:
    """The operator's mirrors, by the host that each stands in for."""

    origins: dict[str, str]
    # The folder of the site that a copy of it has at its top.
    root: str

    @classmethod
    def from_environment(cls, root: str) -> Self:
        entries = SiteSettings.from_environment().site_origins
        return cls(dict(entry.split("=", 1) for entry in entries), root.rstrip("/"))

    def mirror_of(self, url: str) -> str | None:
        return self.origins.get(bare_host(url))

    def route(self, url: str) -> MirrorRoute:
        origin = origin_of(url)
        if not (mirror := self.mirror_of(url)):
            return MirrorRoute(origin, origin)
        is_in_root = url.startswith(f"{origin}{self.root}/")
        return MirrorRoute(origin + self.root * is_in_root, mirror)

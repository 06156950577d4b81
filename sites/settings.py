"""Where the operator's own sites and mirrors are. Reading this loads no site."""

import os
from dataclasses import dataclass
from importlib.metadata import EntryPoints, entry_points
from pathlib import Path

from lacewing.options.declare import option
from lacewing.problems import Problem
from lacewing.settings import Settings
from lacewing.urls import bare_host, clean_url

ENTRY_POINT_GROUP = "lacewing.sites"


def _check_origins(entries: list[str]) -> list[str]:
    checked = []
    for entry in entries:
        host, _, origin = entry.partition("=")
        try:
            checked.append(f"{bare_host(clean_url(host))}={clean_url(origin).rstrip('/')}")
        except Problem:
            raise ValueError("must be pairs such as example.com=http://127.0.0.1:8001") from None
    return checked


@dataclass(frozen=True, kw_only=True)
class SiteSettings(Settings):
    sites_path: str | None = option(
        None, "The folder of your typed sites and spiders, or several as in PATH."
    )
    site_origins: list[str] = option(
        [], "HOST=URL for each host to fetch from a mirror.", secret=True, clean=_check_origins
    )


def own_folders() -> list[Path]:
    given = SiteSettings.from_environment().sites_path or ""
    paths = filter(None, map(str.strip, given.split(os.pathsep)))
    return list(dict.fromkeys(Path(path).expanduser().resolve() for path in paths))


def own_entry_points() -> EntryPoints:
    return entry_points(group=ENTRY_POINT_GROUP)

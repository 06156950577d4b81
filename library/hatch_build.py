"""Takes `lacewing/` from the folder above, which hatchling by itself does not look in."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LibraryHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # A source archive has its own copy.
        source = root if (root / "PKG-INFO").exists() else root.parent
        build_data["force_include"] |= {
            str(source / "lacewing"): "lacewing",
            str(source / "LICENSE"): "LICENSE"
            if self.target_name == "sdist"
            else "lacewing/LICENSE",
        }

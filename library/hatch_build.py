"""Takes `lacewing/` from the folder above, which hatchling by itself does not look in."""

import runpy
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# A source archive has its own copy.
SOURCE = HERE if (HERE / "PKG-INFO").exists() else HERE.parent
SCRIPTS = ["scripts/build_hook.py", "scripts/compile.py"]


class LibraryHook(runpy.run_path(str(SOURCE / SCRIPTS[0]))["CompileHook"]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        included = build_data["force_include"]
        for path in (SOURCE / "lacewing").iterdir():
            if path.name not in ("_compiled", "__pycache__"):
                included[str(path)] = f"lacewing/{path.name}"
        if self.target_name == "sdist":
            included |= {str(SOURCE / name): name for name in ("LICENSE", *SCRIPTS)}
        else:
            included[str(SOURCE / "LICENSE")] = "lacewing/LICENSE"
            super().initialize(version, build_data)

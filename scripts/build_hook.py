"""Hatchling's hook that compiles reading's hot modules. With no compiler, they run from source."""

import os
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SCRIPTS = Path(__file__).resolve().parent
compiled = SimpleNamespace(**runpy.run_path(str(SCRIPTS.parent / "lacewing/compiled.py")))

# selectolax is there for its types.
_TOOLS = ["mypy>=2.5,<2.6", "selectolax>=1", "setuptools"]


def _can_compile() -> bool:
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")[0]
    return bool(shutil.which(compiler)) and Path(sysconfig.get_path("include"), "Python.h").exists()


class CompileHook(BuildHookInterface):
    _scratch: tempfile.TemporaryDirectory[str] | None = None

    def dependencies(self) -> list[str]:
        is_needed = compiled.is_wanted() and not compiled.is_current()
        return _TOOLS if is_needed and _can_compile() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not compiled.is_wanted():
            return
        is_editable, folder = version == "editable", compiled.FOLDER
        if not compiled.is_current():
            if not is_editable:
                self._scratch = tempfile.TemporaryDirectory()
                folder = Path(self._scratch.name)
            command = [sys.executable, SCRIPTS / "compile.py", folder]
            if not _can_compile() or subprocess.run(command).returncode:
                self.app.display_warning(
                    "Lacewing was not compiled, and will read pages more slowly."
                    " Compiling needs a C compiler and Python's headers."
                )
                return
        if not is_editable:
            build_data["force_include"][str(folder)] = f"lacewing/{compiled.FOLDER.name}"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._scratch:
            self._scratch.cleanup()

"""The light distribution asks for what `lacewing/` imports, at the whole product's versions."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Only the server and the command line write tables.
LEFT_OUT = {"lacewing", "pyarrow", "xlsxwriter"}


def requirements(project):
    listed = tomllib.loads((project / "pyproject.toml").read_text())["project"]["dependencies"]
    return {re.match(r"[\w.-]+", line)[0]: line for line in listed}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_it_requires_just_what_the_library_imports():
    modules = {name for path in (ROOT / "lacewing").rglob("*.py") for name in imported(path)}
    owners = packages_distributions()
    needed = {
        owners[name][0].lower().replace("_", "-")
        for name in modules - sys.stdlib_module_names - LEFT_OUT
    }
    whole = requirements(ROOT)
    assert requirements(ROOT / "library") == {name: whole[name] for name in needed}

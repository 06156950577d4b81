import re
from dataclasses import fields
from importlib import import_module
from pathlib import Path

import pytest

from lacewing.settings import PREFIX, Settings
from lacewing.version import VERSION
from scripts import reference

ROOT = Path(__file__).parents[2]
PAGES = sorted(ROOT.glob("docs/**/*.md"))
PACKAGES = ["api", "cli", "crawler", "lacewing", "sites", "worker"]
SOURCES = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
VARIABLE = re.compile(rf"{PREFIX}[A-Z_]*[A-Z]")


def variables_in_the_code():
    found = set()
    for path in SOURCES:
        source = path.read_text()
        found.update(VARIABLE.findall(source.replace("{PREFIX}", PREFIX)))
        if "Settings):" in source:
            import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    groups = Settings.__subclasses__()
    return found | {PREFIX + spec.name.upper() for group in groups for spec in fields(group)}


def test_the_generated_pages_are_up_to_date():
    stale = [path.name for path, text in reference.pages().items() if path.read_text() != text]
    assert not stale, f"Run `{reference.COMMAND}`, and commit {' and '.join(stale)}."


def test_every_setting_has_one_row_and_no_page_names_another():
    rows = re.findall(rf"^\| `({PREFIX}\w+)`", (ROOT / "docs/settings.md").read_text(), re.M)
    assert sorted(rows) == sorted(variables_in_the_code())
    assert {name for page in PAGES for name in VARIABLE.findall(page.read_text())} == set(rows)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_sites_menu_lists_every_page():
    listed = re.findall(r"[\w/-]+\.md", (ROOT / "mkdocs.yml").read_text())
    assert sorted(ROOT / "docs" / name for name in listed) == PAGES


def test_the_changelog_has_this_version():
    assert f"## {VERSION}" in (ROOT / "CHANGELOG.md").read_text()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), (name, anchor)

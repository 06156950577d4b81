import json
import sys
from subprocess import check_output

from playwright.sync_api import expect

from tests.harness.stack import environment

PHONE = {"width": 360, "height": 740}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def start(tab, url, kind="Page", **options):
    """Fill in the start screen, and press Enter. A switch is set by its name and True."""
    tab.goto("/")
    tab.get_by_role("radiogroup").get_by_text(kind).click()
    set_options(tab, **options)
    tab.get_by_label("URL or domain").fill(url)
    tab.get_by_label("URL or domain").press("Enter")


def set_options(tab, **options):
    if not tab.locator(".options[open]").count():
        tab.locator(".options > summary").click()
    for name, value in options.items():
        control = tab.locator(f"[name='{name}']:enabled")
        control.check() if value is True else control.fill(value)


def start_crawl(tab, url, **options):
    """Returns the job's path in the API."""
    start(tab, url, "Site", **options)
    tab.wait_for_url("**/jobs/*")
    return f"/v1/crawl/{tab.url.rpartition('/')[2]}"


def press(tab, name):
    """A button that is still busy would ignore the click, so this waits for it."""
    idle = tab.locator(":not([aria-busy], [aria-busy] *)")
    tab.get_by_role("button", name=name, exact=True).and_(idle).click()


def choose(tab, name):
    """Open one of the tabs on the screen, and return its panel."""
    chosen = tab.get_by_role("tab", name=name)
    chosen.click()
    return tab.locator(f"#{chosen.get_attribute('aria-controls')}")


def copied(tab, button):
    tab.evaluate("document.querySelector('#toast').replaceChildren()")
    press(tab, button)
    expect(tab.locator("#toast")).to_have_text("Copied")
    return tab.evaluate("navigator.clipboard.readText()")


def downloaded(tab, button):
    with tab.expect_download() as download:
        press(tab, button)
    return download.value.path()


def give_key(tab, key):
    tab.get_by_label("API key").fill(key)
    tab.keyboard.press("Enter")


def paste(tab, label, text):
    tab.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    tab.get_by_label(label).press("ControlOrMeta+V")


def output_of_code(tab, folder):
    """What the run's curl command and its Python print."""
    press(tab, "As code")
    outputs = []
    for language, program in (("curl", "sh"), ("Python", sys.executable)):
        choose(tab, language)
        (folder / "script").write_text(copied(tab, f"Copy as {language}"))
        settings = environment({"no_proxy": "*"})
        outputs.append(check_output([program, "script"], env=settings, cwd=folder, text=True))
    tab.keyboard.press("Escape")
    return json.loads(outputs[0]), outputs[1]


def fits_the_width(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")

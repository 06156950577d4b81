"""List typed sites, start a new one, and record and test their fixtures."""

import shlex
from argparse import Namespace
from pathlib import Path

from cli import terminal
from cli.flags import Parser
from cli.local.targets import read_input, resource_asked_for
from crawler import running
from crawler.fetching.state import Fetch
from lacewing.options.schema import load
from lacewing.options.typed import SpiderArguments
from lacewing.problems import Problem
from lacewing.reading.source import Source
from lacewing.urls import clean_url, host_of
from sites import scaffold
from sites.authoring import Site
from sites.catalog.catalog import address_for
from sites.catalog.index import site_list
from sites.describing import describe
from sites.fixtures import Fixture, owner_of
from sites.registry import folder_of, installed
from sites.scraping.extracting import extract
from sites.scraping.fetching import allow_mirror, fetch_page
from sites.settings import own_folders

DEFAULT_FOLDER = "my-sites"
_FAULTS_SHOWN = 20


def configure(parser: Parser) -> None:
    actions = parser.add_subparsers(metavar="list|new|record|test", required=True)

    listing = actions.add_parser("list", help="List the sites, and any that fail to load.")
    listing.add_argument("--json", action="store_true", help="Print what /v1/sites answers.")
    listing.set_defaults(action=_list)

    new = actions.add_parser("new", help="Start a site in the folder LACEWING_SITES_PATH.")
    new.add_argument("domain", metavar="DOMAIN")
    new.set_defaults(action=_new)

    record = actions.add_parser("record", help="Save a page and its data as a fixture.")
    record.add_argument("target", metavar="URL|DOMAIN")
    record.add_argument("words", metavar="RESOURCE PARAM=VALUE", nargs="*", help="After a DOMAIN.")
    record.add_argument("--locale", help="One of the site's locales.")
    record.add_argument("--name", help="The fixture's name; by default it is made from the URL.")
    record.add_argument("--file", help="Take the page from this saved file, and fetch nothing.")
    record.set_defaults(action=_record)

    test = actions.add_parser("test", help="Check the sites against their fixtures, offline.")
    test.add_argument("domains", metavar="DOMAIN", nargs="*", help="By default, every site.")
    test.add_argument("--update", action="store_true", help="Expect what is now extracted.")
    test.set_defaults(action=_test)


def run(arguments: Namespace) -> int:
    return int(arguments.action(arguments))


def _list(arguments: Namespace) -> int:
    listing = site_list(installed().catalog)
    if arguments.json:
        terminal.write_json(listing)
    else:
        for site in listing.sites:
            terminal.write(f"{site.domain}  {site.name}  {site.version}")
            for one in site.resources:
                schema = one.schema + " (list)" * one.is_list
                pages = "  paginated" if one.paginated else ""
                terminal.write(f"  {one.name:<14}{schema:<20}{one.url_pattern}{pages}")
    return _report_broken()


def _new(arguments: Namespace) -> int:
    folders = own_folders()
    root = folders[0] if folders else Path(DEFAULT_FOLDER).resolve()
    domain, spider = scaffold.create(arguments.domain, root)
    terminal.write(str(spider))
    terminal.say("Next:")
    if not folders:
        terminal.say(f"  export LACEWING_SITES_PATH={shlex.quote(str(root))}")
    terminal.say(f"  lacewing sites record {domain}/A-PAGE\n  lacewing sites test {domain}")
    return 0


def _record(arguments: Namespace) -> int:
    site, given = _site_named(arguments.target), _page_asked_for(arguments)
    address = address_for(describe(site).entry, given)

    async def fetch() -> Source:
        async with running.open_spider(site) as spider:
            allow_mirror(spider, address)
            page = await fetch_page(spider, address, spider.scraper, Fetch(timeout=given.timeout))
            return page.source

    if arguments.file:
        source = Source(body=read_input(arguments.file, "Name a saved page."), url=address.url)
    else:
        source = running.run(fetch())
    extracted = extract(site(), source, address)
    fixture = Fixture.for_url(site, address.url, arguments.name)
    fixture.save(address.url, source, extracted)
    terminal.write_json(extracted.data)
    terminal.say(f"Saved {fixture.path} and its page. Check that its data is right.")
    return 0


def _test(arguments: Namespace) -> int:
    every = list(installed().sites.values())
    outcomes = []
    for site in list(map(_site_named, arguments.domains)) or every:
        neighbours = [one for one in every if folder_of(one) == folder_of(site)]
        fixtures = [one for one in Fixture.all_of(site) if owner_of(one, neighbours) is site]
        if not fixtures:
            terminal.write(f"FAIL {site.domain} has no fixture: see `lacewing sites record -h`.")
        outcomes += [_check(site, one, arguments.update) for one in fixtures] or [False]
    terminal.say(f"{sum(outcomes)} passed, {outcomes.count(False)} failed.")
    return (not arguments.domains and _report_broken()) or int(not all(outcomes))


def _check(site: type[Site], fixture: Fixture, update: bool) -> bool:
    faults = fixture.faults(site)
    verdict = "FAIL" if faults else "ok"
    if faults and update:
        try:
            fixture.update(site)
            verdict = "new"
        except Problem as problem:
            faults = [problem.detail]
    terminal.write(f"{verdict:<4} {site.domain} {fixture.path.stem}")
    for fault in faults[:_FAULTS_SHOWN]:
        terminal.write(f"     {fault}")
    if len(faults) > _FAULTS_SHOWN:
        terminal.write(f"     and {len(faults) - _FAULTS_SHOWN} more")
    return verdict != "FAIL"


def _site_named(typed: str) -> type[Site]:
    host = host_of(clean_url(typed))
    try:
        return installed().site(host)
    except Problem as problem:
        _report_broken()
        problem.hint = (
            "Start it with `lacewing sites new`, or set LACEWING_SITES_PATH to its folder."
        )
        raise


def _page_asked_for(arguments: Namespace) -> SpiderArguments:
    if not arguments.words:
        return load(SpiderArguments, {"url": arguments.target, "locale": arguments.locale})
    given = resource_asked_for(arguments.words) | {"locale": arguments.locale}
    return load(SpiderArguments, given)


def _report_broken() -> int:
    for broken in installed().broken:
        terminal.say(f"error: the site in {broken.source} was not loaded: {broken.error}")
    return int(bool(installed().broken))

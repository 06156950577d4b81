"""List a site's URLs, from its sitemaps and the links on one page."""

from argparse import Namespace

from cli import terminal
from cli.flags import Parser, options_from
from lacewing.options.jobs import MapRequest
from lacewing.site_map import SiteMap


def configure(parser: Parser) -> None:
    parser.add_argument("url", metavar="URL", help="The site to map.")
    parser.add_argument("--json", action="store_true", help="Print the whole map as JSON.")
    parser.add_options(MapRequest, "map options", without=["url"])


def run(arguments: Namespace) -> int:
    site_map = _map(options_from(arguments, MapRequest, url=arguments.url))
    if arguments.json:
        terminal.write_json(site_map.to_dict())
    elif site_map.links:
        terminal.write("\n".join(link.url for link in site_map.links))
    for warning in site_map.warnings:
        terminal.say(f"warning: {arguments.spell(warning)}")
    terminal.say(f"URLs found: {site_map.count:,}.")
    return 0


def _map(request: MapRequest) -> SiteMap:
    from crawler import running
    from crawler.spiders.map import MapSpider

    async def map_site() -> SiteMap:
        async with running.open_spider(MapSpider) as spider:
            spider.allow_typed_host(request.url)
            return await spider.map(request)

    return running.run(map_site())

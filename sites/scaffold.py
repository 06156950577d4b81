"""A new site that works from the start: it reads any page of its domain as an Article."""

import re
from pathlib import Path

from lacewing.problems import Code, Problem, invalid
from lacewing.urls import clean_url, host_of
from sites.describing import DOMAIN
from sites.registry import SPIDER_FILE

_SPIDER = """\
from sites.authoring import Article, RateLimit, Site, Url, WebPage, resource


class {class_name}(Site):
    domain = "{domain}"
    title = "{domain}"
    version = "1.0.0"
    rate_limit = RateLimit(requests_per_second=1, max_concurrent=2)
{scheme}
    # This pattern matches every page. Narrow it, as in @resource("/posts/{{slug}}").
    @resource(Url("/{{path:path}}", defaults={{"path": ""}}), ttl="1h")
    def article(self, page: WebPage) -> Article:
        return page.declared(
            Article,
            headline=page.text("h1") or page.metadata.title,
            article_body=page.markdown(),
            url=page.url,
        )
"""
_CONFTEST = """\
# `lacewing sites test` runs the fixtures. With this, so does a pytest installed beside Lacewing.
from sites.testing import pytest_collect_file  # noqa: F401
"""


def create(typed: str, root: Path) -> tuple[str, Path]:
    """The domain in `typed`, which may be any URL of the site, and its new spider."""
    url = clean_url(typed)
    domain = host_of(url)
    if not DOMAIN.fullmatch(domain):
        raise invalid(
            f"{domain} is not a domain name.",
            f"For a local server, make one up: LACEWING_SITE_ORIGINS=app.example=http://{domain}.",
        )
    words = re.split(r"[.-]+", domain.removeprefix("www."))
    if words[0][0].isdigit():
        words.insert(0, "site")
    spider = root / "_".join(words) / SPIDER_FILE
    if spider.exists():
        raise Problem(Code.CONFLICT, f"{spider} is already there.", hint="Edit it, or remove it.")
    spider.parent.mkdir(parents=True, exist_ok=True)
    scheme = '    scheme = "http"\n' if url.startswith("http:") else ""
    class_name = "".join(map(str.capitalize, words))
    spider.write_text(_SPIDER.format(class_name=class_name, domain=domain, scheme=scheme))
    if not (conftest := root / "conftest.py").exists():
        conftest.write_text(_CONFTEST)
    return domain, spider

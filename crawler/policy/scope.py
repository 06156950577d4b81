"""Which URLs belong to a crawl."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from crawler.policy.keys import split_url, url_key
from crawler.policy.kinds import DOCUMENT_KINDS, may_be_document, path_kind, type_kind
from crawler.policy.refusal import Refusal
from lacewing.options.globs import PathGlob
from lacewing.options.jobs import CrawlScope
from lacewing.patterns import matches_any
from lacewing.reading.formats.sniffing import media_type_of

_PAGE_EXTENSION = re.compile(
    r"\.(?:[sx]?html?|php\d?|aspx?|jspx?|cfm|cgi|do|action|md|txt|xml|json|pdf)$", re.IGNORECASE
)


class Hosts:
    """The hosts that count as one site: with or without `www.`, and on request its subdomains."""

    def __init__(self, url: str, *, include_subdomains: bool) -> None:
        self._host = split_url(url).host.removeprefix("www.")
        self._include_subdomains = include_subdomains

    def refusal(self, host: str) -> Refusal | None:
        if host.removeprefix("www.") == self._host:
            return None
        if not host.endswith("." + self._host):
            return Refusal("scope", f"It is on another site than {self._host}.")
        if self._include_subdomains:
            return None
        return Refusal("scope", f"It is on a subdomain of {self._host}; set `include_subdomains`.")


class Scope:
    def __init__(self, options: CrawlScope, seed: str, landed: str, *, leaf: bool = False) -> None:
        """`leaf` is what `is_leaf` says of the seed's page."""
        self._options = options
        self._hosts = Hosts(landed, include_subdomains=options.include_subdomains)
        self._included = [PathGlob(glob) for glob in options.include_paths]
        self._excluded = [PathGlob(glob) for glob in options.exclude_paths]
        self._seed_paths = {split_url(url).path for url in (seed, landed)}
        self._seed_keys = {url_key(url) for url in (seed, landed)}
        whole_host = options.whole_site or options.include_paths or options.paginate
        paths = split_url(seed).path, split_url(landed).path
        self.folder = "/" if whole_host else seed_folder(*paths, leaf and not options.below_seed)

    def refusal(self, url: str) -> Refusal | None:
        host, path, query, route = split_url(url)
        if path in self._seed_paths and url_key(url) in self._seed_keys:
            return None
        return (
            self._hosts.refusal(host)
            or self._folder_refusal(path)
            or self._glob_refusal(path, query, route)
            or self._pattern_refusal(url if self._options.match_whole_url else path)
            or self._kind_refusal(path_kind(path), "Its extension")
        )

    def refusal_of_type(self, content_type: str | None) -> Refusal | None:
        """Refuses a response that is no page. The seed is not to be judged by this."""
        if self._options.include_documents and may_be_document(content_type):
            return None
        evidence = f"Its type, {media_type_of(content_type)[:100]},"
        return self._kind_refusal(type_kind(content_type), evidence)

    def _folder_refusal(self, path: str) -> Refusal | None:
        if is_in_folder(path, self.folder):
            return None
        return Refusal(
            "scope", f"It is outside the folder {self.folder}; set `whole_site` or `include_paths`."
        )

    def _glob_refusal(self, path: str, query: str, route: str) -> Refusal | None:
        # An app's route counts as the rest of the path: /app/#/admin is /app/admin.
        if route:
            path = f"{path.rstrip('/')}/{route.lstrip('!/').partition('?')[0]}"
        for glob in self._excluded:
            if glob.matches(path, query):
                return Refusal("glob", f"It matches {glob.typed} in `exclude_paths`.")
        if self._included and not any(glob.matches(path, query) for glob in self._included):
            return Refusal("glob", "It matches nothing in `include_paths`.")
        return None

    def _pattern_refusal(self, text: str) -> Refusal | None:
        included, excluded = self._options.include_patterns, self._options.exclude_patterns
        if matches_any(excluded, text):
            return Refusal("glob", "It matches one of `exclude_patterns`.")
        if included and not matches_any(included, text):
            return Refusal("glob", "It matches none of `include_patterns`.")
        return None

    def _kind_refusal(self, kind: str, evidence: str) -> Refusal | None:
        if kind == "page" or (kind == "pdf" and self._options.include_pdfs):
            return None
        if kind in DOCUMENT_KINDS:
            refusal = Refusal("document", f"{evidence} marks a document; set `include_documents`.")
            return None if self._options.include_documents else refusal
        return Refusal("file_type", f"{evidence} marks a file that is no page ({kind}).")


def is_in_folder(path: str, folder: str) -> bool:
    return f"{unquote(path).partition(';')[0]}/".startswith(folder)


def is_leaf(url: str, links: Iterable[str]) -> bool:
    """Whether a page such as /posts/first links to nothing beneath it, and so is no folder."""
    beneath = split_url(url).path + "/"
    return not any(split_url(link).path.startswith(beneath) for link in links)


def seed_folder(typed: str, landed: str, leaf: bool) -> str:
    """The folder that a seed stands for, with its last slash."""
    typed, landed = (unquote(path).partition(";")[0] for path in (typed, landed))
    # `leaf` is about the page landed on, so it counts for the typed path only if that is the same
    # page, or was renamed, as /wiki/Moths to /wiki/Moth. /docs is a folder wherever it redirects.
    is_renamed = typed.count("/") > 1 and f"{typed}/" not in landed
    meant = _own_folder(typed, leaf and (typed == landed or is_renamed))
    # A site that sends /docs on to /docs/intro, or / to /en/, has not narrowed the request.
    if f"{landed}/".startswith(meant):
        return meant
    # Nor has one that sends it to /en/docs/intro.
    if (start := f"{landed}/".find(meant)) >= 0:
        return landed[:start] + meant
    # A folder that moved elsewhere often lands on its first page: /docs on /manual/intro.
    if landed.count("/") > 1 and not _PAGE_EXTENSION.search(typed):
        return landed[: landed.rindex("/") + 1]
    return _own_folder(landed, leaf)


def _own_folder(path: str, leaf: bool) -> str:
    """/docs and /docs/ are folders; /docs/intro.html is a file in one."""
    parent, _, name = path.rpartition("/")
    is_folder = not leaf and name not in ("", "index") and not _PAGE_EXTENSION.search(name)
    return f"{path if is_folder else parent}/"

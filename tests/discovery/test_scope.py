import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.policy.kinds import url_kind
from crawler.policy.scope import Scope, is_leaf
from lacewing.options.globs import PathGlob
from lacewing.options.jobs import CrawlScope
from lacewing.problems import Problem

SITE = "https://a.test"


def scope(seed="/", landed=None, **options):
    return Scope(CrawlScope(**options), SITE + seed, SITE + (landed or seed))


@pytest.mark.parametrize(
    ("seed", "landed", "folder"),
    [
        ("/", "/en/", "/"),
        ("/en/5.2/", None, "/en/5.2/"),
        ("/en/5.2", None, "/en/5.2/"),
        ("/docs", "/docs/", "/docs/"),
        ("/docs", "/docs/guide/intro", "/docs/"),
        ("/docs", "/en/docs/intro", "/en/docs/"),
        ("/docs", "/manual/intro", "/manual/"),
        ("/docs", "/manual", "/manual/"),
        ("/docs/intro.html", None, "/docs/"),
        ("/index.html", None, "/"),
        ("/en/stable/", "/en/5.2/", "/en/5.2/"),
    ],
)
def test_the_folder_that_a_seed_stands_for(seed, landed, folder):
    assert scope(seed, landed).folder == folder


@pytest.mark.parametrize(
    ("seed", "link", "folder"),
    [("/wiki/Moth", "/wiki/Fly", "/wiki/"), ("/wiki", "/wiki/Fly", "/wiki/"), ("/a/", "/b", "/a/")],
)
def test_a_seed_that_links_to_nothing_beneath_it_is_a_page_in_its_folder(seed, link, folder):
    leaf = is_leaf(SITE + seed, [SITE + link])
    assert Scope(CrawlScope(), SITE + seed, SITE + seed, leaf=leaf).folder == folder


def test_the_folder_bounds_the_crawl():
    docs = scope("/docs/")
    assert docs.refusal(SITE + "/docs") is docs.refusal(SITE + "/docs/a/b") is None
    assert "whole_site" in docs.refusal(SITE + "/docs-old/a").detail
    assert scope("/docs/", whole_site=True).refusal(SITE + "/blog") is None
    assert scope("/docs/", include_paths=["/blog/**"]).refusal(SITE + "/blog/a") is None


@pytest.mark.parametrize(
    ("host", "plain", "with_subdomains"),
    [
        ("www.a.test", True, True),
        ("docs.a.test", False, True),
        ("nota.test", False, False),
        ("a.test.b.test", False, False),
        ("a.test@b.test", False, False),
        ("a.test:8080", False, False),
    ],
)
def test_hosts(host, plain, with_subdomains):
    url = f"http://{host}/page"
    assert (scope().refusal(url) is None) == plain
    assert (scope(include_subdomains=True).refusal(url) is None) == with_subdomains


def test_the_host_is_where_the_seed_lands():
    moved = Scope(CrawlScope(), "https://old.test/", "https://www.new.test/")
    assert moved.refusal("https://new.test/a") is moved.refusal("https://old.test/") is None
    assert moved.refusal("https://old.test/a").reason == "scope"


def test_exclusion_wins_and_the_seed_passes_both():
    both = scope("/start.zip", include_paths=["/a/**"], exclude_paths=["/a/old/**", "/start*"])
    assert both.refusal(SITE + "/start.zip") is both.refusal(SITE + "/a/new") is None
    assert "exclude_paths" in both.refusal(SITE + "/a/old/x").detail
    assert "include_paths" in both.refusal(SITE + "/b").detail
    assert both.refusal(SITE + "/a/#/old/x").reason == "glob"


@pytest.mark.parametrize(
    ("glob", "taken", "left"),
    [
        ("/docs/**", "/docs /docs/ /docs/a/b /docs/.well", "/docs2 /en/docs/a"),
        ("/docs/*", "/docs/ /docs/a /docs/a/", "/docs/a/b"),
        ("/docs", "/docs /docs/a/b", "/docs2"),
        ("docs/**", "/docs/a", "/blog/a"),
        (" /docs/ ", "/docs /docs/a", "/doc"),
        ("/docs**", "/docs /docs2/a/b", "/doc"),
        ("https://a.test/docs/**", "/docs/a", "/blog"),
        ("*.html", "/a.html /a/b.html", "/a.htm"),
        ("/docs/**.html", "/docs/a.html /docs/a/b.html", "/a.html"),
        ("**/tag/**", "/tag/a /blog/tag/a", "/tags/a"),
        ("*/tag/*", "/blog/tag/a /en/blog/tag/a", "/blog/tags/a"),
        ("/{en,fr}/v[0-9]/**", "/en/v1/a /fr/v2/", "/de/v1/a"),
        ("/v{8..10}/{a,b/{c,d}}/*", "/v9/a/x /v10/b/d/x", "/v7/a/x /v9/b/x"),
        ("/{a}/[!x-z],{b", "/{a}/c,{b", "/a/c,b /{a}/y,{b"),
        ("/" + "{a,b}" * 30, "/" + "ab" * 15, "/ab"),
        ("/café/**", "/caf%C3%A9/a", "/cafe/a"),
        ("/", "/", "/a"),
        ("/**", "/ /a/b", ""),
        ("*?page=*", "/a/b?page=2 /?x=a/b&page=2", "/a?subpage=2 /a"),
        ("/search?*", "/search?q=a", "/search /searches"),
    ],
)
def test_globs_as_typed(glob, taken, left):
    paths = (taken + " " + left).split()
    matched = [path for path in paths if PathGlob(glob).matches(*path.split("?"))]
    assert matched == taken.split()


@pytest.mark.parametrize("glob", ["^/blog/.*$", "/blog/.*", " ", "/[z-a]", "/{1..999999999}"])
def test_a_glob_that_cannot_be_meant_is_refused(glob):
    with pytest.raises(Problem):
        PathGlob(glob)


@pytest.mark.timeout(20)
@pytest.mark.parametrize("glob", ["/" + "*a" * 40 + "b", "/**/a" * 40 + "/b", "/**/*a*" * 30 + "b"])
def test_globs_do_not_backtrack_without_end(glob):
    assert not PathGlob(glob).matches("/" + "a" * 2000)
    assert not PathGlob(glob).matches("/a" * 1000)


@given(st.text("ab/*?[]{},!-.\\%z", min_size=1, max_size=14))
def test_any_glob_compiles_or_is_a_problem(typed):
    try:
        assert PathGlob(typed).matches("/a/b", "c=d") in (True, False)
    except Problem as problem:
        assert "glob" in problem.detail


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/v1.2", "page"),
        ("/tags/node.js", "page"),
        ("/wiki/File:Map.png", "page"),
        ("/files.zip/list", "page"),
        ("/view?file=a.png", "page"),
        ("/static/app.js", "asset"),
        ("/A.PDF?download=1", "pdf"),
        ("/a.tar.gz", "archive"),
        ("/logo.svg#icon", "image"),
        ("/shots/2024-01-01T10:00.png", "image"),
        ("/setup.exe", "other_file"),
    ],
)
def test_kinds(path, kind):
    assert url_kind(SITE + path) == kind


def test_files_are_refused_by_extension_or_by_type():
    assert "include_documents" in scope().refusal(SITE + "/a.pdf").detail
    assert "include_documents" in scope().refusal_of_type("application/pdf").detail
    assert scope().refusal_of_type("image/png").reason == "file_type"
    for page in ("Text/HTML; charset=utf-8", "text/plain", "", None):
        assert scope().refusal_of_type(page) is None
    with_documents = scope(include_documents=True)
    assert (
        with_documents.refusal(SITE + "/a.XLSX") is with_documents.refusal(SITE + "/a.pdf") is None
    )
    assert with_documents.refusal_of_type("application/msword") is None
    assert with_documents.refusal(SITE + "/a.zip").reason == "file_type"
    with_pdfs = scope(include_pdfs=True)
    assert with_pdfs.refusal(SITE + "/a.docx").reason == "document"
    assert with_pdfs.refusal(SITE + "/a.pdf") is None
    assert with_pdfs.refusal_of_type("application/pdf") is None

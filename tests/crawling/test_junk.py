"""Pages that a crawl leaves out or marks as copies, on the local frontier and through the API."""

import pytest

from tests.crawling.conftest import crawl_locally, path_of
from tests.harness import jobs
from tests.harness.site import Reply, article

PROSE = (
    "This windlass is cast in one piece and has two sockets, so it fits both kinds of spindle."
    " The handle has a sleeve that spares the palms, and its throw clears a balance beam."
    " It is polished by hand, and comes in a canvas bag with a loop for the belt."
)
BANNER = "<div role=alert><div>This version of the manual is no longer maintained.</div></div>"


def with_head(head, page):
    return page.replace("<title>", f"{head}<title>")


def marked(content, page):
    return with_head(f'<meta name="ROBOTS" content="{content}">', page)


def in_language(language, page):
    return page.replace("lang='en'", f"lang='{language}'")


def canonical(url, page):
    return with_head(f'<link rel="canonical" href="{url}">', page)


def originals(crawled):
    """Each copy's path, and that of its original."""
    copies = [line for line in crawled.lines if "duplicate_of" in line]
    return {path_of(line): path_of({"url": line["duplicate_of"]}) for line in copies}


def codes(crawled):
    return [warning.partition(":")[0] for warning in crawled.warnings]


def grow_wiki(site):
    site["/"] = article("Mill", "/history", "/tags", "/by-header", "/terms")
    site["/history"] = marked("noindex,nofollow", article("History", "/old", "/wheel"))
    site["/tags"] = marked("noindex, follow", article("Tags", "/later"))
    site["/later"] = article("Later", "/wheel")
    site["/by-header"] = Reply(article("Draft", "/old"), headers={"X-Robots-Tag": "none"})
    site["/terms"] = marked("nofollow", article("Terms", "/old"))
    site["/old"], site["/wheel"] = article("Old"), article("Wheel")


def test_a_header_for_all_crawlers_counts_after_one_for_another(crawl, site):
    headers = {"X-Robots-Tag": "otherbot: nofollow", "x-robots-tag": "noindex"}
    site["/"], site["/draft"] = article("Mill", "/draft"), Reply(article("Draft"), headers=headers)
    assert crawl(site.url()).reasons == {"/draft": "noindex"}


def test_noindex_and_nofollow_are_obeyed_and_explained(crawl, site):
    grow_wiki(site)
    crawled = crawl(site.url())
    assert sorted(crawled.paths) == ["/", "/later", "/terms", "/wheel"]
    assert "/old" not in site.paths()
    assert crawled.reasons["/old"] == "nofollow"
    assert {crawled.reasons[path] for path in ("/history", "/tags", "/by-header")} == {"noindex"}
    assert codes(crawled) == ["noindex", "nofollow"]


def test_marked_pages_are_read_on_request_or_from_a_marked_seed(site):
    grow_wiki(site)
    assert len(crawl_locally(site.url(), include_noindex=True).lines) == 8
    site["/"] = marked("noindex, nofollow", site.pages["/"])
    assert len(crawl_locally(site.url()).lines) == 8


def test_endless_pages_that_give_no_line_still_end(crawl, site):
    site["/"] = article("Shop", "/a")
    site["*"] = lambda hit: marked("noindex", article(hit.path, hit.path + "a", hit.path + "b"))
    crawled = crawl(site.url(), limit=20)
    assert (crawled.paths, crawled.stop_reason) == (["/"], "limit")
    assert "mostly-skipped" in codes(crawled)


def test_copies_are_found_by_their_text_wherever_their_links_lead(crawl, site):
    site["/"] = article("Notes", "/north/guide", "/south/guide", "/north/photo", "/south/photo")
    for folder in ("north", "south"):
        text = f"{PROSE} See <a href='photo'>the photo</a>. <img src='a.png' alt='A'>"
        site[f"/{folder}/guide"] = article("Guide", text=text)
        site[f"/{folder}/photo"] = article("Photo", text="Our lock. <img src='b.png' alt='B'>")
    [pair] = originals(crawl(site.url())).items()
    assert sorted(pair) == ["/north/guide", "/south/guide"]


def test_a_canonical_url_is_believed_if_its_page_says_much_the_same(crawl, site):
    site["/"] = article("Shop", "/gifts/w", "/tools/w", "/about", "/lost", "/ping", "/pong")
    for folder in ("gifts", "tools", "products"):
        page = article("Windlass", text=f"Filed under {folder}. {PROSE}")
        site[f"/{folder}/w"] = canonical("/products/w", page)
    site["/about"] = canonical("/", article("About", text="We have kept this shop since the war."))
    site["/lost"] = canonical("/gone", article("Lost"))
    site["/ping"] = canonical("/pong", article("Ping", text=PROSE[::-1]))
    site["/pong"] = canonical("/ping", article("Pong", text=PROSE[::-1]))
    crawled = crawl(site.url())
    assert originals(crawled) == {"/gifts/w": "/products/w", "/tools/w": "/products/w"}
    assert len(crawled.lines) == 8
    assert all(line["ok"] for line in crawled.lines)
    assert crawled.warnings[0].startswith("identical-content: 2 of 8")


@pytest.mark.parametrize("max_depth", [None, 2])
def test_the_original_is_the_page_that_a_reader_would_cite(crawl, site, max_depth):
    same = ["/next/a", "/1.9/a", "/v1.10/a", "/fr/a", "/print/a", "/a?ref=top", "/a"]
    site["/"] = article("Manual", *same, "/1.9/b", "/v1.10/b")
    for path in same:
        lead = f"{BANNER}<p>Version: 1.9</p>" if "1." in path else "<p>Version: 2.0</p>"
        site[path] = article("A", text=PROSE).replace("<main>", f"<main>{lead}")
    site["/1.9/b"] = site["/v1.10/b"] = article("B")
    site["/a"] = Reply(site.pages["/a"], delay=0.2)
    crawled = crawl(site.url(), max_depth=max_depth)
    assert originals(crawled) == dict.fromkeys(same[:-1], "/a") | {"/1.9/b": "/v1.10/b"}
    assert "no longer maintained" in crawled.by_path["/1.9/a"]["markdown"]


@pytest.mark.parametrize("seed", ["/de/", "/en/"])
def test_an_untranslated_page_is_a_copy_though_it_is_found_first(site, seed):
    site["/de/"], site["/en/"] = (
        in_language("de", article("Handbuch", "a")),
        article("Manual", "/de/"),
    )
    site["/de/a"] = site["/en/a"] = article("A", "../en/a", text=PROSE)
    assert originals(crawl_locally(site.url(seed), whole_site=True)) == {"/de/a": "/en/a"}


def test_a_copy_of_a_page_that_was_read_costs_no_further_request(site):
    site["/"], site["/a"] = article("Home", "/a"), article("A", "/b")
    site["/b"] = canonical("/a", article("A"))
    assert originals(crawl_locally(site.url(), sitemap="skip")) == {"/b": "/a"}
    assert site.paths() == ["/", "/a", "/b"]


def test_an_export_leaves_out_copies_but_not_one_whose_original_was_not_reached(stack, site):
    site["/"] = article("Shop", "/a", "/print/a")
    site["/a"] = site["/print/a"] = article("A")

    def exported(query, **options):
        job = jobs.finished(stack, jobs.start(stack, url=site.url(), **options))
        answer = stack.client.get(f"/v1/crawl/{job['id']}/export?format=llms.txt{query}")
        return [line.split(site.origin)[1][:-1] for line in answer.text.splitlines()[4:]]

    assert exported("") == ["/", "/a", "/print/a"]
    assert exported("&skip_duplicates=true") == ["/", "/a"]
    site["/a"], site["/b"] = canonical("/b", article("A")), article("A")
    assert exported("&skip_duplicates=true", limit=2) == ["/", "/a"]


def test_languages_keep_a_crawl_to_some_languages(crawl, site):
    head = '<link rel=alternate hreflang=de-AT href="/at/"><link rel=alternate hreflang=ja href=/j>'
    site["/"] = with_head(head, article("Home", "/fr/", "/it/", "/plain"))
    site["/at/"] = in_language("de-AT", article("Start"))
    site["/fr/"] = in_language("fr", article("Accueil", "/fr/a"))
    site["/it/"] = article("Computers", "/it/de")
    site["/it/de"] = in_language("de", article("Rechner"))
    site["/plain"] = in_language("", article("Plain"))
    crawled = crawl(site.url(), languages=["de"])
    assert sorted(crawled.paths) == ["/at/", "/it/de", "/plain"]
    assert crawled.reasons == dict.fromkeys(["/", "/j", "/fr/", "/fr/a", "/it/"], "language")
    assert not {"/j", "/fr/a"} & set(site.paths())


@pytest.mark.parametrize("header", ["Cookie", "Authorization"])
def test_a_logged_in_crawl_fetches_no_link_that_changes_something(crawl, site, header):
    page = article("Account", "/orders/7", "/orders/7/delete", "/unsubscribe")
    site["/"] = page.replace("</main>", "<a href='/o/7' data-method='patch'>Done</a></main>")
    site["/orders/7"] = article("Order")
    crawled = crawl(site.url(), sitemap="skip", custom_headers={header: "a=b"})
    assert site.paths() == ["/", "/orders/7"]
    assert list(crawled.reasons.values()) == ["destructive"] * 3
    assert codes(crawled) == ["destructive"]


def test_such_links_are_fetched_on_request_or_with_no_login(site):
    site["/"], site["/delete"] = article("Manual", "/delete"), article("The delete command")
    assert len(crawl_locally(site.url()).lines) == 2
    login = {"custom_headers": {"Cookie": "a=b"}, "include_destructive": True}
    assert len(crawl_locally(site.url(), **login).lines) == 2


def test_a_cut_by_a_trap_rule_is_a_warning(crawl, site):
    site["/"] = article("Home", "/a/b/a/b/a/b/a/b/", "/about")
    site["/about"] = article("About")
    assert codes(crawl(site.url())) == ["trap"]


def test_pages_are_found_behind_more_than_anchors(crawl, site):
    site["/llms.txt"] = Reply("# Trust\n\n- [Notes](/notes.md): more", content_type="text/plain")
    site["/notes.md"] = Reply("# Notes\n\n[Home](/)", content_type="application/octet-stream")
    body = (
        "<button onclick=\"location.href='/pressed'\">Go</button><iframe src='/frames'></iframe>"
        "<select onchange='location=this.value'><option value='/chosen'>One</select>"
        "<form action='/sent'><button>Send</button></form></main>"
    )
    head = "<link rel=next href=/page/2><link rel=alternate hreflang=de href=/de/>"
    site["/"] = with_head(head, article("Home").replace("</main>", body))
    site["/frames"] = "<frameset cols='1*,4*'><frame src='/left'><frame src='/right'></frameset>"
    site["*"] = lambda hit: article(hit.path)
    found = {"/notes.md", "/", "/pressed", "/chosen", "/page/2", "/de/", "/left", "/right"}
    crawled = crawl(site.url("/llms.txt"), sitemap="skip", mode="static")
    assert set(crawled.paths) == {"/llms.txt", *found}
    assert all(line["ok"] for line in crawled.lines)
    assert "/sent" not in site.paths()


def test_pages_that_differ_in_one_fact_are_no_copies(site):
    for n in (1, 2):
        status, shirt = article("Status", text=PROSE), article("Shirt", text=PROSE)
        alert = f"<div role=alert>Line {n} is closed all day today.</div>"
        site[f"/status/{n}"] = status.replace("<h1", f"{alert}<h1")
        site[f"/shirt/{n}"] = shirt.replace("<h1", f"<p>Price: {n}9.50</p><h1")
        site[f"/file/{n}"] = article("Download", text=f"It is ready <a href=/{n}.zip>here</a>.")
        talk = article("Talk", text=f"Watch the recording. <video src=/{n}.mp4></video>")
        site[f"/talk/{n}"] = talk.replace("<title>", f"<title>{n}. ")
    paths = [f"/{kind}/{n}" for kind in ("status", "shirt", "file", "talk") for n in (1, 2)]
    site["/"] = article("Home", *paths)
    crawled = crawl_locally(site.url())
    assert (len(crawled.lines), originals(crawled)) == (9, {})


@pytest.mark.timeout(20, func_only=True)
def test_a_link_of_many_fragments_holds_nothing_up(site):
    page = article("Home", "/x" + "#/" * 100_000).replace("<h1", "<h1 id=home")
    site["/"] = with_head("<script>addEventListener('hashchange', show)</script>", page)
    assert crawl_locally(site.url(), limit=1, mode="static").lines[0]["ok"]

"""URL patterns, locales and mirrors."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lacewing.problems import Problem
from sites.authoring import Locales, Schema, Site, Url, resource
from sites.catalog.patterns import UrlPattern
from sites.describing import describe
from sites.mirrors import Mirrors


class Note(Schema):
    text: str


def entry_for(url, locales=None):
    def note(self, page) -> Note: ...

    members = {"domain": "a.example", "locales": locales, "note": resource(url)(note)}
    return describe(type("Notes", (Site,), members | {"__module__": __name__})).entry


EVERY_KIND = entry_for(
    Url("/é/{one}-{number:int}.html/{many:path}?v=1&q={words}"),
    Locales.by_query("hl", {"en": "", "pt-BR": "pt BR"}),
)
TEXT = st.text(st.sampled_from("/\\.%2F?#&=+ ;\n") | st.characters(codec="utf-8"), min_size=1)


@given(TEXT, st.integers(0, 10**18 - 1), TEXT, TEXT, st.sampled_from(["en", "pt-BR"]))
def test_parameters_come_back_from_their_url(one, number, many, words, locale):
    params = {"one": one.strip(), "number": number, "many": many.strip(), "words": words.strip()}
    try:
        address = EVERY_KIND.address_of("note", params, locale)
    except Problem:
        assume(False)
    assert address.url.startswith("https://a.example/%C3%A9/")
    assert address.params == params
    assert EVERY_KIND.address_at(address.url) == address


@pytest.mark.parametrize(
    ("url", "found", "fetched"),
    [
        (Url("/p/{slug}"), "/p/caf%c3%a9/", "/p/caf%C3%A9"),
        (Url("/p/{slug}/"), "/p/a", "/p/a/"),
        (Url("/p/{slug}"), "/p/a%2Fb?z=1&gclid=x&b=2", "/p/a%2Fb?b=2&z=1"),
        (Url("/p/{id:int}", also=["/old?id={id:int}"]), "/old?id=007", "/p/7"),
        (Url("/s?q={q}&by={by}", defaults={"by": None}), "/s?q=a+b", "/s?q=a%20b"),
        (Url("/s?tag={tag}"), "/s?tag=b&tag=a", "/s?tag=b&tag=a"),
        (Url("/s?n={n:int}", defaults={"n": 1}), "/s", "/s?n=1"),
        (Url("/{path:path}", defaults={"path": ""}), "/", "/"),
        (Url("/{path:path}"), "/a/b/", "/a/b/"),
        (Url("/p/{slug}"), "/p/a/b", None),
        (Url("/p/{slug}"), "/p/%FF", None),
        (Url("/p/{id:int}"), "/p/x", None),
        (Url("/s?kind=note&q={q}"), "/s?kind=other&q=a", None),
    ],
)
def test_matching(url, found, fetched):
    entry = entry_for(url)
    if fetched:
        assert entry.address_at(f"https://a.example{found}").url == f"https://a.example{fetched}"
    else:
        with pytest.raises(Problem, match="no resource at"):
            entry.address_at(f"https://a.example{found}")


@pytest.mark.parametrize("value", ["", " ", ".", "a/../b", "..\\b", "x" * 1001, True, 1.5, ["a"]])
def test_a_value_cannot_leave_its_place(value):
    with pytest.raises(Problem, match="`rest`"):
        UrlPattern("/p/{rest:path}").check({"rest": value})


@pytest.mark.parametrize(
    "template",
    ["p/{a}", "/{a}/{a}", "/{a}-{b}", "/{a:path}/{b:path}", "/{a:float}", "/{cursor}", "/?q=x{a}"],
)
def test_a_faulty_pattern_is_named(template):
    with pytest.raises(ValueError) as raised:
        UrlPattern(template)
    assert template in str(raised.value)


@pytest.mark.parametrize(
    ("locales", "english", "german"),
    [
        (Locales.by_host({"en": "a.example", "de": "de.example"}), "a.example/x", "de.example/x"),
        (Locales.by_path({"en": "en", "de": "/de/"}), "a.example/en/x", "a.example/de/x"),
        (Locales.by_query("hl", {"en": "", "de": "de"}), "a.example/x", "a.example/x?hl=de"),
    ],
)
def test_locales(locales, english, german):
    entry = entry_for("/{slug}", locales)
    assert entry.address_of("note", {"slug": "x"}, None).url == f"https://{english}"
    assert entry.address_of("note", {"slug": "x"}, "de").url == f"https://{german}"
    assert entry.address_at(f"https://{german}").locale == "de"
    assert entry.address_at(f"https://{german}", "en").url == f"https://{english}"


@pytest.mark.parametrize(("path", "mirrored"), [("/3/a.html", "/a.html"), ("/fr/3/a", "/fr/3/a")])
def test_a_mirror_stands_for_every_url_of_its_host(monkeypatch, path, mirrored):
    monkeypatch.setenv("LACEWING_SITE_ORIGINS", " WWW.A.example = http://127.0.0.1:1/copy/ ,")
    url = f"https://a.example{path}"
    route = Mirrors.from_environment("/3").route(url)
    assert route.to_mirror(url) == f"http://127.0.0.1:1/copy{mirrored}"
    assert route.to_public(route.to_mirror(url)) == url

"""Whole sites, each a function from an address to its text and links, crawled to their end."""

import json
import re
from collections import deque
from datetime import UTC, date, datetime, timedelta
from hashlib import md5
from itertools import count, pairwise
from urllib.parse import quote, urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.policy.keys import url_key
from crawler.policy.traps import MAX_RENUMBERED_PAGES, Traps
from lacewing.page import Page
from lacewing.reading.source import Reading

SITE = "https://a.test"
THIS_MONTH = date.today().year * 12 + date.today().month - 1
GERMAN = "Jänner Feber März April Mai Juni Juli August September Oktober November Dezember"


def reading_of(url, text, links):
    links = {urljoin(url, link): "link" for link in links}
    markdown = text + "".join(f"\n[link]({link})" for link in links)
    return Reading(Page(url=url, markdown=markdown, content_hash=token(markdown)), links)


def crawl(site, start, most=3000):
    queue, seen, fetched = deque([(SITE + start, None)]), {url_key(SITE + start)}, []
    while queue:
        url, trail = queue.popleft()
        fetched.append(url.removeprefix(SITE))
        assert len(fetched) <= most, f"still going at {url}"
        reading = reading_of(url, *(site(fetched[-1]) or ("A page of its own: " + url, [])))
        traps = Traps(url, json.loads(json.dumps(trail)), reading)
        for link in reading.links:
            if url_key(link) not in seen:
                refusal, trail = traps.judge(link)
                if not refusal:
                    seen.add(url_key(link))
                    queue.append((link, trail))
    return fetched


def token(value):
    return md5(str(value).encode()).hexdigest()


def first_of(month):
    return date(month // 12, month % 12 + 1, 1)


def numbers(address):
    return [int(number) for number in re.findall(r"(?:(?<==)-)?\d+", address)]


def calendar(address_of, text_of, start):
    """A site with a page for each step either way from `start`, and the address to start at."""
    steps = {address_of(start): start}

    def site(address):
        if (step := steps.get(address)) is None:
            return None
        near = {address_of(step + move): step + move for move in (-1, 1)}
        steps.update(near)
        text, *links = text_of(step)
        return text, ["/about", *near, *links]

    return site, address_of(start)


@pytest.mark.parametrize(
    "form",
    [
        "/calendar/{0:%Y/%m}/",
        "/events/{0:%Y-%m}",
        "/{0:%Y/%b}/",
        "/calendar/{0.year}/{0.month}",
        "/events?year={0.year}&month={0.month}",
        "/events?m={0.month}&y={0.year}&view=list",
        "/index.php?date={0:%Y-%m-%d}",
        "/index.php?date={0:%d.%m.%Y}",
        "/cal?ym={0:%Y%m}",
        "/calendar?time={1}",
        "/calendar?offset={2}",
    ],
)
def test_an_empty_calendar_ends_in_both_directions(form):
    def address_of(month):
        day = first_of(month)
        epoch = int(datetime(day.year, day.month, 1, tzinfo=UTC).timestamp())
        return form.format(day, epoch, month - THIS_MONTH)

    site = calendar(address_of, lambda month: [f"{first_of(month):%B %Y}. Nothing on."], THIS_MONTH)
    assert 12 < len(crawl(*site)) < 130


def monthly(month):
    return f"/events/{first_of(month):%Y/%m}/"


def test_a_calendar_of_days_in_another_language_ends():
    def text_of(step):
        day = date.fromordinal(step)
        return [f"Termine am {day.day}. {GERMAN.split()[day.month - 1]} {day.year}: keine."]

    site = calendar(lambda day: f"/t/{date.fromordinal(day)}", text_of, date.today().toordinal())
    assert len(crawl(*site)) < 130


def months_and_days(entry_of):
    """Each month shows only a link to each of its days, and each day links to its neighbours."""

    def site(address):
        year, month, *day = numbers(address)
        if day:
            own = date(year, month, day[0])
            near = [f"/events/{own + timedelta(move):%Y/%m/%d}/" for move in (-1, 1)]
            return f"{own:%A, %d %B %Y}: {entry_of(own)}", [*near, f"/events/{own:%Y/%m}/"]
        step = year * 12 + month - 1
        days = range(1, (first_of(step + 1) - first_of(step)).days + 1)
        near = [monthly(step + move) for move in (-12, -1, 1, 12)]
        grid = " ".join(map(str, days))
        return f"{first_of(step):%B %Y} {grid}", [*near, *(f"{address}{d:02}/" for d in days)]

    return site, monthly(THIS_MONTH)


def test_a_calendar_whose_months_and_days_link_each_other_ends():
    assert len(crawl(*months_and_days(lambda day: "free"))) < 1000


def test_an_archive_of_days_is_read_to_its_start_though_its_months_look_alike():
    first = date.today() - timedelta(1200)
    site = months_and_days(lambda day: token(day) if first <= day <= date.today() else "free")
    assert f"/events/{first:%Y/%m/%d}/" in crawl(*site)


def test_a_calendar_that_always_looks_new_ends():
    fetched = crawl(*calendar(monthly, lambda month: [token(month)], THIS_MONTH), most=4500)
    assert monthly(THIS_MONTH + 12 * 7) not in fetched


def test_an_archive_is_read_to_its_start_across_a_gap():
    written = [THIS_MONTH - back for back in range(300) if not 100 < back < 120]

    def text_of(month):
        posts = [f"/posts/{month}-a-title"] if month in written else []
        return [f"Archive for {first_of(month):%B %Y}", *posts]

    fetched = crawl(*calendar(monthly, text_of, THIS_MONTH))
    assert sum(address.startswith("/posts/") for address in fetched) == len(written)
    assert len(fetched) < len(written) + 350


def test_a_daily_archive_that_differs_only_in_figures_survives():
    today = date.today().toordinal()

    def text_of(day):
        rate = f"1.{day % 997}" if today - 700 <= day <= today else "none"
        return [f"Rates on {date.fromordinal(day)}: {rate}"]

    fetched = crawl(*calendar(lambda day: f"/rates/{date.fromordinal(day)}", text_of, today))
    assert f"/rates/{date.fromordinal(today - 700)}" in fetched


@pytest.mark.parametrize(
    "form",
    ["/list?page={}", "/page/{}/", "/item/{}", "/2019/05/page/{}", "/calendar/list?page={}"],
)
@pytest.mark.parametrize("text", ["Item {0}", "Items {0}1 to {0}9", "Page {0} of 500"])
def test_a_long_pagination_survives(form, text):
    def site(address):
        page = numbers(address)[-1]
        return text.format(page), [form.format(page + 1)] if page < 500 else []

    assert len(crawl(site, form.format(1))) == 500


def test_ids_that_look_like_years_survive():
    def site(address):
        item = numbers(address)[0]
        return f"Item {item}", [f"/item/{item + 1}"] if item < 2400 else []

    assert len(crawl(site, "/item/1901")) == 500


def test_a_gallery_of_one_text_survives():
    def site(address):
        page = numbers(address)[0]
        return f"Photo ![]({token(page)}.jpg)", [f"/photo/{page + 1}"] if page < 100 else []

    assert len(crawl(site, "/photo/1")) == 100


@pytest.mark.parametrize(
    ("past_the_end", "most"),
    [("The end.", 45), ("Page {}. No results.", 45), ("Page {}", MAX_RENUMBERED_PAGES + 30)],
)
def test_a_pagination_that_runs_on_past_its_items_ends(past_the_end, most):
    def site(address):
        page = numbers(address)[0]
        return token(page) if page <= 20 else past_the_end.format(page), [f"?page={page + 1}"]

    assert 20 < len(crawl(site, "/list?page=1")) < most


@pytest.mark.parametrize(
    "links",
    [["more/"], ["a/b/"], ["docs/intro.html"], [f"part-{name}/" for name in "abcdefgh"]],
)
def test_relative_links_that_nest_end(links):
    assert len(crawl(lambda _: ("Served at any path.", links), "/start/")) < 80


def test_nesting_ends_though_each_page_shows_its_path():
    links = [f"part-{name}/" for name in "abcde"]
    assert len(crawl(lambda address: (f"You are at {address}", links), "/start/")) < 80


@pytest.mark.parametrize(
    "longer",
    [
        lambda address: address + "&a=1",
        lambda address: address + f"&f{len(address)}=on",
        lambda address: address + "x",
        lambda address: "/login?next=" + quote(address, safe=""),
    ],
)
def test_a_query_that_grows_ends(longer):
    assert len(crawl(lambda address: (token(address), [longer(address)]), "/login?a=1")) < 10


def test_a_cursor_pagination_survives():
    cursors = [f"/feed?after={token(page)}" for page in range(300)]
    following = dict(pairwise(cursors))

    def site(address):
        return token(address), [following[address]] if address in following else []

    assert crawl(site, cursors[0]) == cursors


@pytest.mark.parametrize("form", ["{}?PHPSESSID={}", "{};jsessionid={}", "{}?visit={}"])
def test_new_session_ids_on_every_page_end(form):
    pages, visits = [f"/{name}" for name in "abcdefghij"], count()

    def site(address):
        visit = token(next(visits))
        return f"This is {address[:2]}", [form.format(page, visit) for page in pages]

    fetched = crawl(site, "/a")
    assert {address[:2] for address in fetched} == set(pages)
    assert len(fetched) < 150


@pytest.mark.parametrize(
    "path", ["/django/django/tree/main/django/", "/v/1/1/1/1/", "/a/b?n[]=0&n[]=0&n[]=0&n[]=0"]
)
def test_odd_but_honest_urls_pass(path):
    assert Traps(SITE + "/", None, None).judge(SITE + path) == (None, None)


def test_ordinary_links_carry_no_trail():
    url, links = SITE + "/2024/05/a-post", ["/2024/06/next-post", "/2024/05/", "/tags/", "/p/77"]
    reading = reading_of(url, "A post.", links)
    assert {Traps(url, None, reading).judge(link) for link in reading.links} == {(None, None)}


PIECES = ["/", "?", "&", "=", "-", "year=", "month=", "calendar", "2024", "0", "02", "31", "9" * 10]
addresses = st.lists(st.sampled_from(PIECES), max_size=10).map(lambda p: f"{SITE}/{''.join(p)}")


@given(addresses, addresses, addresses)
def test_any_walk_can_be_judged(first, second, third):
    trail = None
    for url, link in ((first, second), (second, third)):
        refusal, trail = Traps(url, trail, reading_of(url, "Text", [link])).judge(link)
        assert json.loads(json.dumps(trail)) == trail
        assert refusal is None or refusal.reason == "trap"


@pytest.mark.parametrize("aside", ["No related posts.", "No results for your last search."])
@pytest.mark.parametrize("row", ["\n| {} | 7 |", " {}, 7, 7;"])
def test_a_table_of_numbers_survives_whatever_is_said_beside_it(aside, row):
    def site(address):
        page = numbers(address)[0]
        rows = "".join(row.format(page * 37 + n) for n in range(3))
        return f"Levels{rows}\n\n{aside}", [f"?page={page + 1}"] if page < 100 else []

    assert len(crawl(site, "/levels?page=1")) == 100


@pytest.mark.parametrize(("year", "step"), [(1660, 1), (1700, -1), (2150, 1)])
def test_a_diary_survives_whenever_it_is_dated(year, step):
    days = [f"/diary/{date(year, 1, 20) + timedelta(step * n):%Y/%m/%d}/" for n in range(200)]
    following = dict(pairwise(days))

    def site(address):
        return f"Up early: {token(address)}", [following[address]] if address in following else []

    assert crawl(site, days[0]) == days

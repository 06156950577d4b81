"""What counts as a change, with no server."""

from datetime import UTC, datetime

import pytest

from benchmarks.false_alarms import snapshot
from lacewing import patterns
from lacewing.changes import Snapshot, compare, judge, page_snapshot
from lacewing.changes.lines import tidy
from lacewing.options.jobs import IgnoreOptions
from lacewing.options.reading import ReadingOptions
from lacewing.problems import Problem
from lacewing.reading.pipeline import compose, parse
from lacewing.reading.source import Source
from tests.monitoring.conftest import changed_lines
from tests.monitoring.noisy import noisy_page

NOW = datetime(2027, 3, 1, 9, 41, 20, tzinfo=UTC).timestamp()
SITE = "https://example.com/"
HOUR, DAY = 3600, 86_400
PROSE = "<p>This steel kettle boils a litre of water in three minutes, and switches itself off.</p>"


def text(lines, ago=0):
    return Snapshot(tidy(lines), fetched_at=NOW - ago)


def shop(inside="", outside=""):
    return snapshot(
        f"<title>Kettle</title><main><h1>Kettle</h1>{PROSE * 3}{inside}</main>{outside}"
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a  b\r\n\r\nc\u200b", "a\u00a0b\nc"),
        ("cafe\u0301", "café"),
        ("Posted 3 minutes ago.", "Posted an hour ago."),
        ("Posted 23 hours ago", "Posted yesterday at 10:15"),
        ("1 hour, 5 minutes ago", "just now"),
        ("vor 3 Minuten.", "vor einer Stunde."),
        ("il y a 2 jours", "il y a une heure"),
        ("hace 5 minutos", "hace un día"),
        ("5 минут назад", "2 часа назад"),
        ("Asked 2 years ago", "Asked 3 years ago"),
        ("3分前", "2時間前"),
        ("Last updated: Jan 2, 2027, 9:14 AM", "Last updated: Jan 3, 2027, 11:02 PM"),
        ('"generated_at": "2027-01-02T05:37:26Z"', '"generated_at": "2027-01-03T00:00:01Z"'),
        ("Last updated on 2 January 2027.", "Last updated on 3 February 2027."),
        ("### Last update:\n\nNov 11, 2026", "### Last update:\n\nJan 02, 2027"),
        ("Generated in 0.023 seconds", "Generated in 1.4 seconds"),
        ("Oggi è venerdì 1 gennaio 2027", "Oggi è sabato 2 gennaio 2027"),
        ("1,204 views", "1,211 views"),
        ("You are visitor number 1041", "You are visitor number 1042"),
        ("This page has been viewed 1,204 times.", "This page has been viewed 1,211 times."),
        ("By Ann · 12 reads · 1,204 visitors", "By Ann · 13 reads · 1,209 visitors"),
        ("更新3分前", "更新9分前"),
        ("[a](https://a.test/?sid=0a1b2c3d4e5f)", "[a](https://a.test/?sid=9f8e7d6c5b4a)"),
        ("87 просмотров · 3 дня назад", "95 просмотров · 4 дня назад"),
        ("![](https://a.test/i.png?v=1)", "![](https://a.test/i.png?v=2)"),
        ("![](https://a.test/i.png?1699)", "![](https://a.test/i.png?1700)"),
        ("![](https://a.test/i.3f2a9c1b.png)", "![](https://a.test/i.00aa11bb.png)"),
        ("[a](https://a.test/?b=1&a=2&utm_id=x)", "[a](https://a.test/?a=2&b=1&fbclid=y)"),
        ("[a](https://a.test/x;jsessionid=A1)", "[a](https://a.test/x;jsessionid=B2)"),
        ("[a](https://a.test/f?X-Amz-Date=1&Expires=2)", "[a](https://a.test/f?Expires=9)"),
    ],
)
def test_noise_is_no_change(one, other):
    assert not compare(text(one), text(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("€49.90", "€49.80"),
        ("3日前まで", "14日前まで"),
        ("予約締切: 3日前", "予約締切: 14日前"),
        ("출발 3일 전까지", "출발 2일 전까지"),
        ("Promoted: Leeds", "Promoted: Burnley"),
        ("Next session: 12March2027", "Next session: 19March2027"),
        ("Price per token: 12500000", "Price per token: 12600000"),
        ("[get](https://a.test/dl?version=1.2.0)", "[get](https://a.test/dl?version=1.3.0)"),
        ("[get](https://a.test/app.3f2a9c1b.zip)", "[get](https://a.test/app.00aa11bb.zip)"),
        ("Up to 10,000 page views", "Up to 25,000 page views"),
        ("Includes 1024 views per month", "Includes 2048 views per month"),
        ("Each patient may have 2 visitors.", "Each patient may have 3 visitors."),
        ("In its first year it drew 12,431 visitors", "In its first year it drew 12,931 visitors"),
        ("受付は開始30分前。", "受付は開始45分前。"),
        ("공연 30분 전 입장", "공연 40분 전 입장"),
        ("[Keynote](https://a.test/?session=12)", "[Keynote](https://a.test/?session=14)"),
        ("The roof was replaced 3 years ago.", "The roof was replaced 7 years ago."),
        ("It was built 30 years ago.", "It was built 40 years ago."),
        ("Closes on 1 March 2027", "Closes on 2 March 2027"),
        ("Sale ends in 05:12:07", "Sale ends in 01:12:07"),
        ("Starts at 14:00:00", "Starts at 15:00:00"),
        ("Doors open at 9:41", "Doors open at 9:42"),
        ("Ships in 3 days", "Ships in 4 days"),
        ("Open today", "Open yesterday"),
        ("Starts 2027-01-02 10:00:00", "Starts 2027-01-02 11:00:00"),
        ("Last updated: 12 products", "Last updated: 13 products"),
        ("Deadline:\n2 January 2027", "Deadline:\n3 January 2027"),
        ("Breakfast is served 7:00 to 10:00", "Breakfast is served 8:00 to 10:00"),
        ("Max tokens: 10000000", "Max tokens: 20000000"),
        ("Price per token: 0.000015", "Price per token: 0.000016"),
        ("Next session: 2027-01-02", "Next session: 2027-01-09"),
        ("Sponsored by Acme", "Sponsored by Apex"),
        (f"SHA-256: {'a1' * 32}", f"SHA-256: {'b2' * 32}"),
        (f"MD5: {'a1' * 16}", f"MD5: {'b2' * 16}"),
        ("[get](https://a.test/app-1.2.zip)", "[get](https://a.test/app-1.3.zip)"),
        ("[r](https://a.test/r-20270102.pdf)", "[r](https://a.test/r-20270103.pdf)"),
        ("[a](https://a.test/p?id=1700000000)", "[a](https://a.test/p?id=1700000001)"),
        ("[a](https://a.test/watch?v=abc)", "[a](https://a.test/watch?v=abd)"),
        ("```\nif a:\n    b\n```", "```\nif a:\nb\n```"),
    ],
)
def test_content_that_resembles_noise_counts(one, other):
    assert compare(text(one, ago=HOUR), text(other))


@pytest.mark.parametrize(
    ("one", "other", "ago"),
    [
        ("It is 08:41:19 here", "It is 09:41:20 here", HOUR),
        ("Local time 3:11 AM", "Local time 4:41 AM", 1.5 * HOUR),
        ("現在 17時41分", "現在 18時41分", HOUR),
        ('"now": "2027-02-28T09:41:18Z"', '"now": "2027-03-01T09:41:19Z"', DAY),
        (f'"ts": {NOW - HOUR:.0f}', f'"ts": {NOW:.0f}', HOUR),
        ("Sunday, February 28, 2027", "Monday, March 1, 2027", DAY),
        ("Niedziela, 28 lutego 2027", "Poniedziałek, 1 marca 2027", DAY),
        ("Сегодня 22 февраля", "Сегодня 1 марта", 7 * DAY),
        ("Sale ends in 05:12:07", "Sale ends in 04:12:06", HOUR),
        ("Noch 2 Tage, 0 Std. 7 Min. 31 Sek.", "Noch 1 Tage, 23 Std. 7 Min. 30 Sek.", HOUR),
        ("Up 3d 4h 7m 31s", "Up 4d 4h 7m 32s", DAY),
        ("2027年2月28日(日)", "2027年3月1日(月)", DAY),
        ("Stand: 28.02.2027, 10:41 Uhr", "Stand: 01.03.2027, 10:41 Uhr", DAY),
    ],
)
def test_the_time_of_the_fetch_is_no_change(one, other, ago):
    assert not compare(text(one, ago), text(other))
    later = Snapshot(other, fetched_at=NOW + 40 * DAY + 1234)
    assert compare(text(one, ago), later)


def test_a_clock_and_a_counter_in_one_line_are_both_noise():
    def visit(number, ago):
        return text(f"{datetime.fromtimestamp(NOW - ago, UTC):%H:%M} | Kävijä {number}", ago)

    first = judge(visit(1, 2 * HOUR), visit(2, HOUR), later=[visit(3, HOUR)])
    second = judge(visit(2, HOUR), visit(4, 0), known=first.noise, later=[visit(5, 0)])
    assert (first.change, second.change) == (None, None)


@pytest.mark.parametrize(("hour", "is_clock"), [(20, False), (21, True)])
def test_a_round_time_that_moved_with_the_checks_counts_if_it_then_stops(hour, is_clock):
    def check(hour, minutes):
        return Snapshot(f"Doors: {hour}:00", fetched_at=NOW - NOW % HOUR + 60 * minutes)

    first = judge(check(19, 0), check(20, 60))
    at_once = judge(check(20, 60), check(20, 61), known=first.noise)
    assert (first.change, at_once.change) == (None, None)
    change = judge(check(20, 61), check(hour, 120), known=at_once.noise).change
    assert (change and changed_lines(change.diff)) == (
        None if is_clock else ["-Doors: 19:00", "+Doors: 20:00"]
    )


def test_a_line_that_stood_beside_a_rotating_block_counts_when_it_goes():
    def page(*lines):
        return text("\n".join(["Top", *lines, "End"]))

    old = page("We open at nine.", "Rest")
    known = judge(
        page("We open at nine.", "Eat"), old, later=[page("We open at nine.", "Go")]
    ).noise
    assert judge(old, page("Sing"), known=known, later=[page("Walk", "Run")]).change


def test_a_noisy_page_never_changes():
    known, visits = [], (snapshot(noisy_page(visit)) for visit in range(100))
    old = next(visits)
    for _ in range(12):
        new, *later = (next(visits) for _ in range(4))
        verdict = judge(old, new, known=known, later=later)
        assert verdict.change is None
        old, known = new, verdict.noise


@pytest.mark.parametrize(
    ("old", "new", "later", "lines"),
    [
        ("Buy: €10", "Buy: €11", "Buy: €12", ["-Buy: €10", "+Buy: €11"]),
        ('"price": 10', '"price": 11', '"price": 12', ['-"price": 10', '+"price": 11']),
        ("7 online, 3 left", "8 online, 2 left", "9 online, 2 left", None),
        ("Hi Ann. Shut today.", "Hi Bo. Open today.", "Hi Cy. Open today.", None),
        ("a\nTip: rest\nWe ship abroad\nb", "a\nGo on\nb", "a\nEat\nb", ["-We ship abroad"]),
        (
            "a\nRest\nb",
            "a\nGo on\nShut on Monday\nb",
            "a\nEat\nShut on Monday\nb",
            ["+Shut on Monday"],
        ),
        ("a\nRest\n€10", "a\nGo on\n€11", "a\nEat\n€12", ["-€10", "+€11"]),
        ("a\nb\nc\nd", "c\na\nd\nb", "d\nb\na\nc", []),
        ("[Pan](/p)\n€10", "[Whisk](/w)\n€4", "[Jug](/j)\n€7", []),
    ],
)
def test_only_what_moved_between_fetches_is_noise(old, new, later, lines):
    change = judge(text(old), text(new), later=[text(later)]).change
    found = changed_lines(change.diff) if change else []
    assert set(found) >= set(lines or [f"+{new}"]) if lines != [] else not found


@pytest.mark.parametrize(
    ("template", "old", "new"),
    [
        ("<aside><div class=card><p>{}</p><a href=/buy>Order</a></div></aside>", "$49", "$39"),
        ("<aside><p>{}</p></aside>", "In stock", "Out of stock"),
        ("<aside><p>{}</p></aside>", "På lager", "Udsolgt"),
        ("<aside><p>{}</p></aside>", "在庫あり", "売り切れ"),
        ("<div class=promo-banner><a href=/sale>Now only {}</a></div>", "59 zł", "49 zł"),
        ("<header><p>{} off today</p></header>", "10%", "20%"),
        ("<aside><ul><li><a href=/plans>From {} a month</a></ul></aside>", "$9", "$12"),
        ("<aside><p class=availability>{}</p></aside>", "Ships in 3 weeks", "Ships tomorrow"),
        ("<aside><p class=price>{}</p></aside>", "Free", "On request"),
        ("<aside><p>499 kr</p><p>{}</p></aside>", "Raktáron", "Elfogyott"),
        ("<aside><p>$49</p><p><a href=/b>{}</a></aside>", "Join the queue", "Take a seat"),
        ("<aside><div role=button>{}</div></aside>", "Benachrichtigen", "Reservieren"),
        ("<nav><span>{}</span> <a href=/b>Buy</a></nav>", "£20", "£18"),
        ("<form><input id=m type=checkbox {}><label for=m>M</label></form>", "disabled", ""),
        ("<p><button>Reserve</button><button>{}</button><button>Wait</button>", "Wait", "Reserve"),
        ("<div>{}</div>", "<button>Go</button><button>No</button>", "<button>No<button>Go"),
        ("<button>Buy now for {}</button>", "$49.99", "$39.99"),
        ("<form><button>{}</button></form>", "Loppuunmyyty", "Lisää koriin"),
        ("<form><input type=submit value='{}'></form>", "Notify me", "Reserve"),
        ("<select name=size><option>S{}<option>L</select>", "", "<option>M"),
        ("<select name=size><option>S<option {}>M</select>", "disabled", ""),
        ("<form><input name=phone value='{}'></form>", "555 0100", "555 0199"),
    ],
)
def test_offers_and_controls_count_wherever_they_stand(template, old, new):
    assert compare(shop(outside=template.format(old)), shop(outside=template.format(new)))
    assert compare(shop(template.format(old)), shop(template.format(new)))


def test_a_notice_that_stops_being_hidden_counts():
    notice = "<p {}>The lock is closed for repairs until further notice.</p>".format
    assert compare(shop(notice("hidden")), shop(notice("")))


def test_a_product_s_fields_are_named_and_other_products_are_not_watched():
    def offer(price, button, other):
        card = "<li><a href=/{0}><img src=/{0}.jpg alt={0}></a><p><a href=/{0}>{0}</a></p><p>€{1}"
        cards = "".join(card.format(name, other) for name in ("Pan", "Jug", "Whisk"))
        return shop(f"<p class=price>€{price}</p>{button}<ul>{cards}</ul>")

    old = offer("49.90", "<button disabled>Sold out</button>", 5)
    assert not compare(old, offer("49.90", "<button disabled>Sold out</button>", 6))
    assert compare(old, offer("39.90", "<button>Add to basket</button>", 5)).fields == {
        "price": {"old": "49.90", "new": "39.90"},
        "availability": {"old": "OutOfStock", "new": "InStock"},
    }


def test_secret_fields_are_not_watched():
    fields = "<input type=password value=hunter2><input type=hidden name=a value=hunter2>"
    assert "hunter2" not in shop(f"<form>{fields}<input name=api_secret value=hunter2></form>").text


def test_a_pattern_watches_a_line_outside_the_main_content():
    old, new = (
        shop(outside=f"<footer><p>Open until {day}</p></footer>") for day in ("May", "June")
    )
    assert not compare(old, new)
    change = judge(old, new, IgnoreOptions(watch_patterns=["^Open until"])).change
    assert changed_lines(change.diff) == ["-[aside] Open until May", "+[aside] Open until June"]


def test_other_products_in_a_baseline_of_format_1_may_go():
    stored = "# Kettle\n" + f"{PROSE[3:-4]}\n" * 3 + "€49.90\n### [Jug](https://a.test/jug)\n€7"
    old, offer = page_snapshot({"markdown": stored}, []), "<p class=price>€{}</p><button>Buy now"
    assert not compare(old, shop(offer.format("49.90")))
    assert compare(old, shop(offer.format("7")))


def thread(link, menu=""):
    post = "<article><p>Post {} says that the kettle is quick and quiet.</p><footer>{}</footer>"
    posts = "</article>".join(post.format(number, link) for number in range(3))
    options = ReadingOptions(keep_selectors=["main footer"])
    source = Source(body=f"<nav><a href=/>Home</a><p>{menu}</nav><main>{posts}</main>", url=SITE)
    reading = compose(parse(source, options), options, watches="full")
    return page_snapshot(reading.page.to_dict(), [], reading.watched)


def test_a_link_in_the_footers_of_posts_counts_unless_the_menu_gained_it_too():
    link = "<a href=/sale>Winter sale</a>"
    assert not compare(thread(""), thread(link, link))
    assert not compare(thread(link, link), thread(""))
    assert compare(thread(""), thread(link))
    assert compare(thread("", link), thread(link, link))


def test_a_new_entry_of_a_list_counts_though_the_menu_gained_it_too():
    link = "<ul><li><a href=/report>The report on kettles</a></ul>"
    assert compare(shop(), shop(link, f"<nav>{link}</nav>"))


@pytest.mark.parametrize(
    ("stored", "html", "has_changed"),
    [
        ("S\nSold out\nM\nSold out\nL\nFree", "<p>S<p>Sold out<p>M<p>Free<p>L<p>Free", True),
        ("Now $49\nWas $499", "<p>Was $499", True),
        ("![Top 6](https://a.test/t.png)", "<img alt='Top 7' src=https://a.test/t.png>", True),
        ("![](https://a.test/t.png)", "<img src=https://a.test/t-00aa11bb.png>", False),
        ("[Get](https://a.test/f([token])/x)", "<a href='https://a.test/f(9)/x'>Get</a>", False),
        ("[Get](https://a.test/f.pdf)", "<a href=//a.test/f-00aa11bb.pdf?v=1>Get</a>", False),
        ("Lid\nSpout", "<p>Spout<p>[x] Lid", False),
        ("[time], Ann said:\nHi", "<p>Hi<p>4 minutes ago, Ann said:", False),
        ("", "<p>A quick kettle for small kitchens.", False),
        ("", "<p>A quick kettle for large kitchens.", True),
        ("", "<p><a href=/manual>The manual of the kettle</a>", False),
        ("", "<p><a href=/recall>The manual of the kettle</a>", True),
    ],
)
def test_a_crawl_of_format_1_is_judged_by_all_that_it_kept(stored, html, has_changed):
    page = {
        "markdown": "# Kettle\n" + f"{PROSE[3:-4]}\n" * 3 + stored,
        "metadata": {"description": "A quick kettle for small kitchens."},
        "link_texts": {f"{SITE}manual": "The manual of the kettle"},
    }
    assert bool(compare(page_snapshot(page, []), shop(html))) == has_changed


def test_what_cookies_had_put_in_a_baseline_of_format_1_may_go():
    def page(price, *viewed, reader="new"):
        lines = "\n".join(["# Kettle", f"£{price}", "It boils.", "It pours.", *viewed])
        return Snapshot(lines, product={"price": str(price)}, reader=reader)

    old = page(9, "- £42", "- £35", reader=" markdown")
    assert not judge(old, page(9, "- £35", "- £7"), replayed=page(9)).change
    change = judge(old, page(8, "- £35", "- £7"), replayed=page(8)).change
    assert changed_lines(change.diff) == ["-£9", "+£8"]
    cards = page(9, "## Seen lately", "[Jug](https://a.test/jug)", "£35", reader=" markdown")
    assert not compare(cards, page(9))


def test_the_order_of_json_keys_is_no_change():
    one, other, edited = (
        page_snapshot({"markdown": f"```json\n{body}\n```"}, [])
        for body in (
            '{"a": 1.0, "b": [1, 2]}',
            '{"b": [1, 2], "a": 1.0}',
            '{"b": [2, 1], "a": 1.0}',
        )
    )
    assert not compare(one, other)
    assert compare(one, edited)


def test_a_baseline_that_another_version_read_hides_nothing_and_raises_no_alarm():
    stored = "Kettle\n" + f"*{PROSE[3:-4]}*\n" * 3 + "Posted [time] by Ann\nIt holds 2 litres."
    old = page_snapshot({"markdown": stored, "full_markdown": f"{stored}\nNow €5"}, [])
    now = "<p>Posted 3 days ago by Ann<p>Promoted: Leeds<p>It holds {} litres.</p><button>Go"
    aside = "<aside><p>Now €{}</p></aside>"
    assert not compare(old, shop(now.format(2), aside.format(5)))
    assert compare(old, shop(now.format(3), aside.format(5)))
    assert compare(old, shop(now.format(2), aside.format(6)))


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        ({"declared_price": "49.80"}, "price 49.8, currency EUR, availability InStock"),
        ({"availability": "OutOfStock"}, "price 49.9, currency EUR, availability OutOfStock"),
    ],
)
def test_offers_in_structured_data_count(edit, line):
    change = compare(snapshot(noisy_page(1)), snapshot(noisy_page(1, **edit)))
    assert changed_lines(change.diff)[-1] == f"+[offer] Kettle: {line}"


@pytest.mark.parametrize(
    "markup",
    [
        '<meta property="og:type" content="product">'
        '<meta property="product:price:amount" content="{}">',
        '<div itemscope itemtype="https://schema.org/Offer"><meta itemprop="price" content="{}">',
        '<div vocab="https://schema.org/" typeof="Offer"><i property="price" content="{}"></i>',
    ],
)
def test_offers_in_every_syntax(markup):
    page = f"<title>Kettle</title>{markup}<p>A kettle that boils a litre of water.</p>"
    assert snapshot(page.format("12.50")).text.endswith("[offer] price 12.5")


def test_a_block_that_only_enters_the_main_content_is_no_change():
    old = Snapshot("text", whole="menu\ntext\nbyline")
    assert not compare(old, Snapshot("text\nbyline", whole="new menu\ntext\nbyline"))
    assert not compare(
        Snapshot("1. b", whole="1. a\n2. b"), Snapshot("1. a\n2. b", whole="1. a\n2. b")
    )
    assert compare(old, Snapshot("text\nmore", whole="menu\ntext\nmore\nbyline"))
    assert compare(Snapshot("a\nb", whole="a\nb"), Snapshot("b\na", whole="b\na"))


def test_ignore_patterns_work_line_by_line():
    assert tidy("Seen 12 times\nKeep 12\nDrop me", [r"\d+ times", "^Drop.*$"]) == ("Seen\nKeep 12")


def test_no_pattern_can_run_for_ever(monkeypatch):
    assert patterns.erase(["(a+)+b"], "a" * 100_000) == "a" * 100_000
    monkeypatch.setattr(patterns, "_ERASING_SECONDS", 0.05)
    with pytest.raises(Problem, match="too often"):
        patterns.erase(["a*b|a"], "a" * 1_000_000)


def test_a_long_text_is_compared_in_halves():
    old = [f"row {number}" for number in range(40_000)]
    new = ["first", *old[:25_000], *old[25_001:], "last"]
    change = compare(text("\n".join(old)), text("\n".join(new)))
    assert changed_lines(change.diff) == ["+first", "-row 25000", "+last"]

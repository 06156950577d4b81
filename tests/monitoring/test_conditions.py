"""Which checks call for an alert."""

import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacewing.changes.diffs import unified_diff
from lacewing.options.monitors import MonitorOptions
from lacewing.options.schema import load
from lacewing.problems import Problem
from tests.harness.site import Reply, article
from tests.harness.waiting import wait_until
from tests.monitoring.conftest import product_page
from worker.monitors.conditions import Observed, judge
from worker.monitors.values import is_in_stock, number_of

URL = "https://shop.example/"


def verdicts(readings, **options):
    """Of a page that is read as each of these texts or fields in turn."""
    conditions, stored, last = load(MonitorOptions, {"url": URL} | options), "", None
    for reading in readings:
        is_text = isinstance(reading, str)
        text = reading if is_text else json.dumps(reading, indent=2)
        page = Observed(URL, "Kettle", text, {} if is_text else reading)
        changes = {"diff": unified_diff(last, text)} if last not in (None, text) else {}
        verdict = judge(conditions, lambda page=page: [page], changes, json.loads(stored or "{}"))
        stored, last = verdict.stored_readings, text
        yield verdict


def said(readings, **options):
    return [
        "; ".join(one.message for one in each.matches) for each in verdicts(readings, **options)
    ]


def alerted(readings, **options):
    return [int(verdict.alerts) for verdict in verdicts(readings, **options)]


def prices(*amounts):
    return [{"price": amount} for amount in amounts]


def test_a_threshold_alerts_each_time_that_it_is_crossed():
    drift = prices("41", "40.50", "40", "39.99", "35", "45", "38")
    assert alerted(drift, below=40) == [0, 0, 0, 1, 0, 0, 1]
    assert said(drift, below=40)[3] == "price fell below 40: 40 → 39.99"
    assert alerted(drift, below=36, above=44) == [0, 0, 0, 0, 1, 1, 0]
    assert said(prices("30", "30"), below=40) == ["price is already below 40: 30", ""]
    sold_out = {"price": "5", "currency": "GBP", "availability": "SoldOut"}
    assert said([sold_out], below=9) == ["price is already below 9: 5 GBP, but not in stock"]
    assert alerted(prices(1, 0, -1), below=0) == [0, 0, 1]


def test_a_field_that_is_no_number_is_a_problem_and_crosses_nothing():
    checks = list(verdicts(prices("39", None, "Call us", "39"), below=40))
    assert [one.alerts for one in checks] == [True, False, False, False]
    assert [bool(one.problem) for one in checks] == [False, True, True, False]
    assert "'Call us'" in checks[2].warnings[0]
    assert not next(verdicts([{"availability": "OutOfStock"}], below=40)).problem


def test_rows_are_known_by_name_wherever_they_move():
    def shelf(**rows):
        return {"items": [{"name": name, "cost": cost} for name, cost in rows.items()]}

    shelves = [shelf(Pan="£5", Pot="£20"), shelf(Pot="£20", Pan="£5"), shelf(Pan="£5", Pot="£9")]
    assert said(shelves, field="cost", below=10)[1:] == ["", "cost fell below 10 (Pot): £20 → £9"]


def test_rows_of_one_name_alert_once():
    fares = [(5, 20), (5, 20), (20, 5), (8, 5)]
    pages = [{"rows": [{"name": "Paris", "price": fare} for fare in pair]} for pair in fares]
    assert alerted(pages, below=10) == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("1.299,00 €", 1299), ("$1,299.50", 1299.5), ("1 299,90 zł", 1299.9), ("¥12,800", 12800),
        ("CHF 1'299.–", 1299), ("₹1,29,999", 129999), ("49,-", 49), ("1.299 €", 1299),
        ("39€99", 39.99), ("KWD 1.250", 1.25), ("$0.00001234", 0.00001234), ("4.5", 4.5),
        ("$49.99 for 2", 49.99), ("\u22123.5 °C", -3.5), ("$1.2M", 1_200_000), ("12 left", 12),
        ("£85k", 85000), ("５００円", 500), (7, 7), ("$-5", -5), ("$.99", 0.99), ("99¢", 0.99),
        ("50p", 0.5), ("1.2万円", 12000), ("1万2,800円", 12800), ("2千500万円", 25_000_000),
        ("3억 5천만원", 350_000_000), ("£1.5m", 1_500_000), ("100m", 100), ("$3 trillion", 3e12),
        ("1,2 Mio. €", 1_200_000), ("12,345.678", 12345.678), ("1万円〜2万円", None),
        ("Was $59, now $39", None), ("£10 - £20", None),
        ("Call us", None), ("", None), (True, None), ("nan", None), ("2027-01-02", None),
    ],
)  # fmt: skip
def test_numbers_in_any_notation(written, number):
    assert number_of(written) == number


@given(st.text("0123456789.,-+ $€kM²٣e万千p", max_size=30) | st.text(max_size=10))
def test_any_value_can_be_read(text):
    assert number_of(text) is None or abs(number_of(text)) < float("inf")
    assert is_in_stock(text) in (True, False, None)


def test_back_in_stock():
    states = ["OutOfStock", "PreOrder", "InStock", "LimitedAvailability", None, "Only 3 in stock"]
    pages = [{"availability": state} for state in states]
    assert alerted(pages, back_in_stock=True) == [0, 0, 1, 0, 0, 1]
    assert "No availability" in next(verdicts([{}], back_in_stock=True)).warnings[0]
    counts = [{"stock": count} for count in (0, 4, "0 in stock", "Add to basket")]
    assert alerted(counts, back_in_stock=True) == [0, 1, 0, 1]
    flags = [{"available": flag} for flag in ("No", "Yes", "false", "true", "0 left", "3 left")]
    assert alerted(flags, back_in_stock=True) == [0, 1] * 3

    def sizes(*names):
        return {"availability": "InStock"} | {
            f"variants.{n}.availability": "InStock" for n in names
        }

    told = said([sizes("42"), sizes("41", "42")], back_in_stock=True)
    assert told[1] == "Back in stock (41): InStock"


def test_text_is_found_as_a_reader_would_find_it():
    texts = ["Unavailable", "[x](https://a.example/available)", "Now **AVAILABLE**", "Available!"]
    assert alerted(texts, text_appears="available") == [0, 0, 1, 0]
    texts = ["Sold\u00a0*out*", "Sold out today", "Buy", "Buy now", "sold out", "Buy"]
    assert alerted(texts, text_disappears="Sold out") == [0, 0, 1, 0, 0, 1]
    assert alerted(["商品は売り切れです", "商品は在庫ありです"], text_appears="在庫あり") == [0, 1]
    assert alerted(["Now $1", "Now $1,299"], text_appears="$1,299") == [0, 1]
    for hotel in ("A 5* hotel, 9\u201317 May", "A 5\\* hotel, 9-17 May"):
        assert alerted(["A hotel", hotel], text_appears="5* hotel, 9-17") == [0, 1]
    assert said(["Buy"], text_disappears="Sold uot") == ['"Sold uot" is already absent']


def test_a_sites_text_goes_with_its_page():
    options = load(MonitorOptions, {"url": URL, "scope": "site", "text_disappears": "Welder"})
    home, job = Observed(URL, "Jobs", "Jobs", {}), Observed(f"{URL}7", "Job", "A welder", {})
    first = judge(options, lambda: [home, job], {}, {})
    assert not first.alerts and not judge(options, lambda: [home], {}, first.readings).alerts
    removed = {"removed": [{"url": job.url, "title": None}]}
    (match,) = judge(options, lambda: [home], removed, first.readings).matches
    assert match.url == job.url


def test_a_site_whose_pages_come_and_go_keeps_few_readings():
    wanted = {"below": 1, "back_in_stock": True, "text_appears": "Sale", "text_disappears": "New"}
    options = load(MonitorOptions, {"url": URL, "scope": "site"} | wanted)
    fields = {"price": 5, "availability": "InStock"}
    pages = [Observed(f"{URL}{number}", None, "Pan", fields) for number in range(1500)]
    first = judge(options, lambda: pages, {}, {}).readings
    assert sorted(map(len, first.values())) == [0, 0, 0, 1500, 1500]
    removed = {"removed": [{"url": page.url, "title": None} for page in pages[1:]]}
    later = judge(options, lambda: pages[:1], removed, first).readings
    assert sorted(map(len, later.values())) == [0, 0, 1, 1, 1000]
    back = judge(options, lambda: pages[-1:], {}, later)
    assert [one.condition for one in back.matches] == ["back_in_stock"]
    assert not judge(options, lambda: pages[-1:], {}, back.readings).alerts


@pytest.mark.parametrize(
    ("card", "values"),
    [
        ("## {name}\n{value}", ["$10", "$20", "$30"]),
        ("{value}\n[{name}](/buy)\nAdd to basket", ["1.299,00 €", "999,00 €", "5,00 €"]),
        ("{name}\nFree delivery\nPrice:\nFrom £{value}\nMore", [1, 2, 3]),
        ("Model {number}\n{value} seats", [12, 40, 7]),
        ("- {name}\n{value}", ["In stock", "Sold out", "Pre-order"]),
        ("{name}, ${value}", [10, 20, 30]),
    ],
)
def test_ignore_order_tells_swapped_values_from_moved_items(card, values):
    def page(items, owners):
        cards = (
            card.format(name=("Pan", "Pot", "Jug")[item], number=item, value=values[owner])
            for item, owner in zip(items, owners, strict=True)
        )
        return "\n".join(["# Shop", *cards, "Thank you"])

    first, *others = permutations(range(3))
    for order in others:
        assert alerted([page(first, first), page(order, order)], ignore_order=True) == [0, 0]
        assert alerted([page(first, first), page(first, order)], ignore_order=True) == [0, 1]


def test_only_additions_and_ignore_order():
    lists = ["1. a\n2. b\n3. c", "1. c\n2. a\n3. b", "1. a\n2. b", "1. d\n2. a"]
    assert alerted(lists) == [0, 1, 1, 1]
    assert alerted(lists, ignore_order=True) == [0, 0, 1, 1]
    assert alerted(lists, only_additions=True) == [0, 0, 0, 1]

    def rows(*pairs):
        return {"rows": [{"name": name, "price": price} for name, price in pairs]}

    swapped = [rows(("a", 1), ("b", 2)), rows(("b", 2), ("a", 1)), rows(("b", 1), ("a", 2))]
    assert alerted(swapped, ignore_order=True) == [0, 0, 1]


@pytest.mark.parametrize(
    "options",
    [{"field": "rating"}, {"below": 9, "above": 1}, {"below": "nan"}, {"text_appears": [" "]}],
)
def test_conditions_that_cannot_work_are_refused(options):
    with pytest.raises(Problem):
        load(MonitorOptions, {"url": URL} | options)


def test_a_shopper_hears_of_the_price_that_they_wait_for(watch, site, receiver):
    site["/"] = product_page("49,90 €")
    monitor = watch(site.url(), below=40, webhook_url=receiver.url)
    for price in ("44,90 €", "39,90 €", "38,90 €"):
        site["/"] = product_page(price)
        monitor.check()
    history = monitor.checks()[::-1]
    assert [check["status"] for check in history] == ["baseline", *["changed"] * 3]
    assert [check["alerted"] for check in history] == [False, False, True, False]
    assert [check["numbers"]["price"] for check in history] == [49.9, 44.9, 39.9, 38.9]

    # A new threshold keeps the baseline, and tells at once that it holds.
    monitor.patch(below=39)
    assert monitor.check()["status"] == "unchanged"
    crossed, already = receiver.events(2)
    assert [(one["old"], one["new"]) for one in crossed["matches"]] == [("44.90", "39.90")]
    assert (crossed["changed"], already["changed"]) == (True, False)
    assert already["matches"][0]["message"] == "price is already below 39: 38.90 EUR"

    # A new baseline does not tell it again, unless it is another page's.
    monitor.patch(ignore_patterns=["steel"])
    assert (monitor.wait_for(6)["status"], monitor.checks()[0]["alerted"]) == ("baseline", False)
    site["/other"] = product_page("38,90 €")
    monitor.patch(url=site.url("/other"))
    assert monitor.wait_for(7)["alerted"]


def test_a_condition_that_cannot_be_read_is_reported(watch, site, receiver):
    site["/"] = article("About us")
    monitor = watch(site.url(), below=40, error_after=2, webhook_url=receiver.url)
    assert monitor.first["warnings"][-1].startswith("condition: No field 'price'")
    monitor.check()
    assert monitor.report()["status"] == "failing"
    site["/"] = product_page("$30")
    monitor.check()
    assert [event["event"] for event in receiver.events(3)] == ["error", "recovered", "changed"]


def test_a_sites_pages_are_judged_one_by_one(watch, site, receiver):
    site["/"] = article("Shop", "/pan", "/pot", "/jug")
    site["/pan"], site["/jug"] = product_page("$5", "Pan"), product_page("$30", "Jug")
    site["/pot"] = product_page("$20", "Pot", "Out of stock")
    options = {"below": 10, "back_in_stock": True, "webhook_url": receiver.url}
    monitor = watch(site.url(), scope="site", **options)
    assert [one["url"] for one in monitor.first["matches"]] == [site.url("/pan")]

    site["/"] = article("Shop", "/pan", "/pot", "/jug", "/cup")
    site["/pan"], site["/cup"] = Reply(status=403), product_page("$15", "Cup")
    site["/pot"], site["/jug"] = product_page("$20", "Pot"), product_page("$9", "Jug")
    met = {(one["url"], one["condition"]) for one in monitor.check()["matches"]}
    assert met == {(site.url("/pot"), "back_in_stock"), (site.url("/jug"), "below")}
    assert "# Cup" in receiver.events(2)[1]["added"][0]["content"]
    site["/pan"] = product_page("$5", "Pan")
    assert not monitor.check()["alerted"]

    # What comes back as the options change is not lost in the new baseline.
    site["/pot"] = product_page("$20", "Pot", "Out of stock")
    monitor.check()
    site["/pot"] = product_page("$20", "Pot")
    monitor.patch(limit=50)
    assert [one["url"] for one in monitor.wait_for(5)["matches"]] == [site.url("/pot")]


def test_words_on_a_button_and_fields_of_a_schema(watch, site):
    def page(button, seats):
        form = f"<aside><button>{button}</button></aside><p class='seats'>{seats} seats</p></main>"
        return article("Concert").replace("</main>", form)

    site["/"] = page("Sold out", "1,200")
    schema = {"seats": ".seats"}
    by_text = watch(site.url(), scope="site", text_disappears="sold out")
    by_field = watch(site.url(), extract_schema=schema, field="seats", below=1000)
    assert not (by_text.first["alerted"] or by_field.first["alerted"])
    site["/"] = page("Book", "980")
    assert by_text.check()["matches"][0]["message"] == '"sold out" is gone'
    assert by_field.check()["numbers"] == {"seats": 980} and by_field.checks()[0]["alerted"]


def test_a_site_keeps_its_latest_pages(server, watch, site):
    site["/"], site["/tea"] = article("Home", "/tea"), article("Tea", text="Steep the oolong well.")
    monitor = watch(site.url(), scope="site", keep_results=True, formats=["markdown", "chunks"])
    first = monitor.report()["crawl_id"]
    site["/"], site["/jam"] = article("Home", "/tea", "/jam"), article("Jam")
    monitor.check()
    path = f"/v1/crawl/{monitor.report()['crawl_id']}"
    export = server.client.get(f"{path}/export", params={"format": "llms-full.txt"}).text
    assert "oolong" in export and "# Jam" in export
    lines = server.client.get(f"{path}/results").text.splitlines()
    assert len(lines) == 3 and all(json.loads(line)["chunks"] for line in lines)
    assert site.url("/tea") in server.client.get(f"{path}/search", params={"q": "oolong"}).text
    assert server.client.get(f"/v1/crawl/{first}").json()["completed"] == 2
    assert server.client.delete(path, params={"purge": "true"}).status_code == 409

    assert monitor.patch(keep_results=False, formats=None)["crawl_id"] is None
    wait_until(lambda: server.client.get(path).status_code == 404)

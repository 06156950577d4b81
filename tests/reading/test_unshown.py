"""Text that is in the HTML, but that only a script would show."""

import json
import random

import pytest

from lacewing import read

LINES = [f"On day {n} the {n}th boat came down the flight and paid toll {n}." for n in range(8)]
ARTICLE = "".join(f"<p>{line}</p>" for line in LINES)
MENU = "<nav>" + "<a href=/a>Another part of this site</a>" * 20 + "</nav>"
WHOLE = "\n\n".join(["Tolls", *LINES])


def text(body):
    return read(f"<title>Tolls</title><body>{MENU}{body}").text


def data(value, kind="application/json"):
    written = json.dumps(value).replace("<", "\\u003c")
    return f"<script type='{kind}'>{written}</script>"


def json_ld(**item):
    return data({"@type": "Article", "headline": "Tolls", **item}, "application/ld+json")


def boundary(number):
    return f"<!--$?--><template id='B:{number:x}'></template><!--$--><p>Wait</p><!--/$-->…<!--/$-->"


@pytest.mark.parametrize("seed", range(10))
def test_streamed_segments_take_their_places_in_any_order(seed):
    chance, inside = random.Random(seed), {number: [] for number in range(20)}
    for number in range(1, 20):
        inside[chance.randrange(number)].append(number)

    def in_order(number):
        return [f"Part {number}", *(line for child in inside[number] for line in in_order(child))]

    segments = [
        f"<div hidden id=S:{number:x}><p>Part {number}</p>{''.join(map(boundary, children))}</div>"
        for number, children in inside.items()
    ]
    chance.shuffle(segments)
    assert text(f"<main>{boundary(0)}</main>{''.join(segments)}").split("\n\n") == in_order(0)


def test_streamed_rows_join_their_table():
    table = "<table><tr><th>A<th>B</tr><template id='P:1'></template></table>"
    rows = "<table hidden><tbody id='S:1'><tr><td>1<td>2</tbody></table>"
    assert text(f"<main>{table}</main>{rows}") == "A\tB\n1\t2"


@pytest.mark.parametrize(
    "body",
    [
        "<div id=root></div><script src=a.js></script>" + json_ld(articleBody="\n".join(LINES)),
        "<main><h1>Tolls</h1></main>" + data({"post": {"title": "Tolls", "content": ARTICLE}}),
        "<main><h1>Tolls</h1><div class=post-body></div></main>" + data([{"html": ARTICLE}]),
        f"<main><h1>Tolls</h1><p>{LINES[0]}…</main>" + json_ld(articleBody="\n".join(LINES)),
        f"<main><h1>Tolls</h1><noscript>{ARTICLE}</noscript></main>",
        f"<main><h1>Tolls</h1><div style='visibility:hidden'>{ARTICLE}</div></main>",
        f"<main><h1>Tolls</h1>{ARTICLE}</main>" + json_ld(articleBody=" ".join(LINES)),
    ],
)
def test_the_article_is_read_once(body):
    assert text(body) == WHOLE


@pytest.mark.parametrize(
    "other",
    [
        json_ld(articleBody="\n".join(LINES), isAccessibleForFree=False),
        data({"related": {"title": "Locks", "content": ARTICLE}}),
        data({"terms": {"html": ARTICLE}}),
    ],
)
def test_data_that_is_not_this_page_or_is_not_free_stays_out(other):
    assert text(f"<main><h1>Tolls</h1><p>They rose.</p></main>{other}") == "Tolls\n\nThey rose."

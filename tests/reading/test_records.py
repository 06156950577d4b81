from lacewing import read

MENU = "<nav><ul>" + "".join(f"<li><a href=/c/{n}>Category {n}</a>" for n in range(40)) + "</nav>"
NAMES = ["Copper kettle", "Steel toaster", "Oak board", "Glass teapot", "Iron pan"]


def records(body, **options):
    html = f"<title>Kitchen</title>{MENU}<main><h1>Kitchen</h1>{body}</main>"
    return read(html, url="https://shop.example/", formats=["records"], **options).records


def card(n, price="<span>€{n}9.90</span>"):
    return (
        f'<a class="card card-{n}" href="/p/{n}"><img src="/{n}.jpg" alt="{NAMES[n]}">'
        f"<span>New arrival</span><span>{NAMES[n]}</span>{price.format(n=n + 1)}</a>"
    )


def test_cards_are_found_across_rows_and_keep_their_fields():
    sale = card(4, "<s>€80</s> <b>€60</b> <i>Save €20</i>")
    found = records(
        f"<div class=row>{''.join(map(card, range(4)))}</div><div class=row>{sale}</div>"
    )
    assert [one["title"] for one in found] == NAMES
    assert found[0] == {
        "title": "Copper kettle",
        "url": "https://shop.example/p/0",
        "price": "19.90",
        "regular_price": None,
        "currency": "EUR",
        "image": "https://shop.example/0.jpg",
    }
    assert (found[4]["price"], found[4]["regular_price"]) == ("60", "80")


def test_a_card_that_lacks_what_the_others_have_is_kept():
    def tile(inside):
        return f"<li class=tile>{inside}</li>"

    unlinked = tile("<img src=/w.jpg><h3>Copper whisk</h3><span>€5</span><p>Sold out")
    unnamed = tile("<a href=/p/9><img src=/9.jpg><span>€7</span></a>")
    found = records(f"<ul>{''.join(tile(card(n % 5)) for n in range(10))}{unlinked}{unnamed}</ul>")
    assert [one["title"] for one in found] == [*NAMES, "Copper whisk", None]
    assert [(one["url"], one["price"]) for one in found[5:]] == [
        (None, "5"),
        ("https://shop.example/p/9", "7"),
    ]


def test_a_card_that_comes_again_is_merged_unless_it_says_something_else():
    def job(title, town):
        place = f"<p class=location>{town}</p>" if town else ""
        return f"<article><h2><a href='/{title}'>{title} wanted</a></h2>{place}</article>"

    jobs = [
        ("Baker", ""),
        ("Cook", "York"),
        ("Baker", "Hull"),
        ("Cook", "Leeds"),
        ("Porter", "Ely"),
    ]
    found = records("".join(job(*one) for one in jobs))
    assert [(one["title"], one["location"]) for one in found] == [
        ("Baker wanted", "Hull"),
        ("Cook wanted", "York"),
        ("Cook wanted", "Leeds"),
        ("Porter wanted", "Ely"),
    ]


def test_an_items_colours_stay_apart_and_its_pictures_sizes_do_not():
    pictures = ["red.jpg", "blue.jpg?v=1", "blue-300x300.jpg?v=1&width=300", "thumbs/red.jpg"]
    kettles = "".join(card(0).replace("/0.jpg", f"/{name}") for name in pictures)
    found = records(f"<div>{kettles}{card(1)}{card(1).replace('.jpg', '.jpg?w=80')}{card(2)}</div>")
    names = [one["image"].removeprefix("https://shop.example/") for one in found]
    assert names == ["red.jpg", "blue.jpg?v=1", "1.jpg", "2.jpg"]


def test_posts_have_their_dates_authors_and_whole_titles():
    posts = "".join(
        f'<article><h2><a href="/{n}" title="All about the {name}">All about th…</a></h2>'
        f"<p class=author>Writer {name[0]}</p><p>{n + 1} March 2024</p>"
        f"<p>A long look at the {name}, which once cost all of €5 in the market.</p></article>"
        for n, name in enumerate(NAMES)
    )
    assert records(posts)[1] == {
        "title": "All about the Steel toaster",
        "url": "https://shop.example/1",
        "date": "2024-03-02",
        "author": "Writer S",
        "description": "A long look at the Steel toaster, which once cost all of €5 in the market.",
    }


def test_a_table_gives_every_row_under_its_headers_even_if_two_are_alike():
    head = "<table><thead><tr><th>id ▼<th>name<th>name<th></thead>"
    row = "<tr><td>1<td>a<td><td>x"
    expected = {"id": "1", "name": "a", "name_3": None, "column_4": "x"}
    assert records(head + row * 2) == [expected] * 2
    assert records(head + row) == [expected]


def test_selectors_choose_among_lists():
    other = "".join(f"<li><a href=/{name}>The town of {name}</a><p>Open daily" for name in "ABCD")
    body = f"<div id=cards>{''.join(map(card, range(5)))}</div><ul id=shops>{other}</ul>"
    assert len(records(body)) == 5
    assert len(records(body, include_selectors=["#shops"])) == 4
    assert len(records(body, exclude_selectors=["#cards"])) == 4


def test_a_page_with_no_list_has_no_records():
    assert records("<p>We are closed on Sundays.</p><p>Please call again.</p>") == []

from base64 import b64decode
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Pillow

from lacewing import Code, Problem, read
from lacewing.options.reading import ImageProcess
from lacewing.page import Image
from lacewing.reading.extras.images import process_image
from lacewing.reading.extras.summary import summarize
from tests.formats.making import PROSE, URL, html

SHOP = html(
    """<nav><a href="/cart">Cart</a></nav><h1>Oak <b>b</b>enches<script>x()</script></h1>
    <div class="card"><div>Hall<br>bench</div><a href="hall">See</a><i>90</i></div>
    <div class="card"><div>Garden bench</div><a href="garden">See</a></div>""",
    '<base href="/shop/"><meta name="sku" content="B-1">',
)


def picture(size=(400, 200), mode="RGB", kind="png", colour="red", **options):
    output = BytesIO()
    Pillow.new(mode, size, colour).save(output, kind, **options)
    return output.getvalue()


def test_fields_come_from_the_whole_document():
    card = {"name": "div", "url": {"selector": "a", "attr": "HREF"}, "price": "i"}
    schema = {
        "title": "h1",
        "sku": "meta[name=sku]",
        "menu": {"selector": "nav a, nav > *", "multiple": True},
        "cards": {"selector": ".card", "multiple": True, "fields": card},
        "reviews": {"selector": ".review", "multiple": True},
    }
    page = read(SHOP, URL, extract_schema=schema)
    assert page.extracted == {
        "title": "Oak benches",
        "sku": "B-1",
        "menu": ["Cart"],
        "cards": [
            {"name": "Hall bench", "url": "https://example.com/shop/hall", "price": "90"},
            {"name": "Garden bench", "url": "https://example.com/shop/garden", "price": None},
        ],
        "reviews": None,
    }
    assert [warning.split("'")[1] for warning in page.warnings] == ["cards.price", "reviews"]


def test_a_schema_that_multiplies_its_output_is_refused():
    every = {"selector": "div", "multiple": True}
    body = html("<div>" * 100 + "word " * 2000)
    with pytest.raises(Problem) as raised:
        read(body, extract_schema={"a": every | {"fields": {"b": every}}})
    assert raised.value.code is Code.TOO_COMPLEX


def test_fields_come_only_from_the_types_of_page_asked_for():
    own = read(SHOP, URL).page_type
    for kind, title in ((own, "Oak benches"), ("forum", None)):
        page = read(SHOP, URL, extract_schema={"title": "h1"}, extract_page_types=[kind])
        assert page.extracted == {"title": title} and not page.warnings


def test_a_summary_is_the_central_sentences_in_order():
    sentences = [
        "Dr. Finch says that tidal power could supply the whole island.",
        "It rained.",
        "Lunch was served at one, e.g. soup.",
        "The island would store tidal power in a lagoon behind the harbour.",
        "Any questions?",
    ]
    body = html(f"<h1>Tidal power</h1><p>{' '.join(sentences)}</p>")
    assert read(body, summary=True, summary_sentences=2).summary == f"{sentences[0]} {sentences[3]}"
    assert read(body, summary=True).summary == " ".join(sentences)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "はい。潮力発電は島の電力をまかなう。島は潮力発電を選んだ。",
            "潮力発電は島の電力をまかなう。",
        ),
        ("हाँ। ज्वार से द्वीप को बिजली मिलती है। बिजली सस्ती है।", "ज्वार से द्वीप को बिजली मिलती है।"),
    ],
)
def test_a_summary_in_other_scripts(text, expected):
    assert summarize([text], 1, None) == expected


@given(st.lists(st.text("ab .?。A\n", max_size=30), max_size=5), st.integers(1, 5))
def test_a_summary_invents_nothing(paragraphs, count):
    assert all(word in " ".join(paragraphs) for word in summarize(paragraphs, count, None).split())


def test_images_are_ranked_once_each_without_trackers():
    body = (
        '<header><img src="/logo.png" width="200" height="60" alt="Logo"></header>'
        f'<main><h1>Harbour</h1>{PROSE}<img src="/small.jpg" width="200" height="150" alt="A buoy">'
        f'<img src="/t.gif" width="1" height="1">{PROSE}'
        + '<img src="/large.jpg" width="1200" height="800" alt="The harbour">' * 2
        + f"{PROSE}</main>"
    )
    names = [image.url.rpartition("/")[2] for image in read(html(body), URL, images=True).images]
    assert names == ["large.jpg", "small.jpg", "logo.png"]
    assert len(read(html(body), URL, images=True, max_images=1).images) == 1


def test_an_image_is_untouched_unless_asked():
    image = process_image(picture(), None).attach_to(Image(URL, ""))
    assert (image.content_type, image.width, image.height) == ("image/png", 400, 200)
    assert b64decode(image.data) == picture()


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp"])
@pytest.mark.parametrize(("mode", "source"), [("RGBA", "png"), ("P", "gif"), ("CMYK", "jpeg")])
def test_shrinks_and_converts(mode, source, kind):
    blob = process_image(picture(mode=mode, kind=source), ImageProcess(format=kind, max_width=100))
    result = Pillow.open(BytesIO(blob.data))
    assert (result.format.lower(), result.size) == (kind, (100, 50))


def test_transparency_becomes_white_and_photos_stand_upright():
    clear = process_image(picture(mode="RGBA", colour=(0, 0, 0, 0)), ImageProcess(format="jpeg"))
    assert Pillow.open(BytesIO(clear.data)).getpixel((0, 0)) == (255, 255, 255)
    turned = Pillow.Exif()
    turned[0x0112] = 6
    blob = process_image(picture(kind="jpeg", exif=turned), ImageProcess(max_width=1000))
    assert (blob.width, blob.height) == (200, 400)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (picture((8000, 8000), "1", colour=0), Code.TOO_COMPLEX),
        (picture()[:80], Code.UNSUPPORTED),
        (b"<html>Not found</html>", Code.UNSUPPORTED),
    ],
    ids=["bomb", "cut-short", "page"],
)
def test_bad_images(data, code):
    with pytest.raises(Problem) as raised:
        process_image(data, ImageProcess())
    assert raised.value.code is code

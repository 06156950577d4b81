import json
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacewing import Problem, read
from lacewing.options.reading import Format
from lacewing.reading.extras.masking import redact
from tests.formats.making import PROSE, URL, html


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to a.b+c@mail.example.co.uk.", "Write to [EMAIL]."),
        (r"**first\_last@example.com**", "**[EMAIL]**"),
        ("mailto:desk%40example.com?subject=Hi", "mailto:[EMAIL]?subject=Hi"),
        ("desk [at] example.com, josé@exämple.de", "[EMAIL], [EMAIL]"),
        ("请联系desk@example.com谢谢", "请联系[EMAIL]谢谢"),
        ("(415) 555-0132 or 415.555.0133", "[PHONE] or [PHONE]"),
        ("Ring (415-555-0132) or 1-800-555-0199.", "Ring ([PHONE]) or [PHONE]."),
        ("415-555-0132 415-555-0133", "[PHONE] [PHONE]"),
        ("or 415 555 0132 today", "or [PHONE] today"),
        ("555-123-4567", "[PHONE]"),
        ("+1 (415) 555-0132, +14155550132", "[PHONE], [PHONE]"),
        ("+44 (0)20 7946 0958; +49 30 901820", "[PHONE]; [PHONE]"),
        ("020 7946 0958, 01 99 00 12 34, 03-1234-5678", "[PHONE], [PHONE], [PHONE]"),
        ("Call 1-800-555-0199 (8am to 6pm)", "Call [PHONE] (8am to 6pm)"),
        ("To order: 415-555-0123", "To order: [PHONE]"),
        ("Ref: +44 20 7946 0958, ID: (415) 555-0132", "Ref: [PHONE], ID: [PHONE]"),
        ("Pour toute commande : 01 99 00 12 34", "Pour toute commande : [PHONE]"),
        ("Pay this invoice: 4111 1111 1111 1111", "Pay this invoice: [CARD]"),
        ("用户@example.com, 用户12@example.com, 张三.li@example.com", "[EMAIL], [EMAIL], [EMAIL]"),
        ("邮箱：用户@例子.公司谢谢", "邮箱：[EMAIL]谢谢"),
        ("desk@example.com.谢谢", "[EMAIL].谢谢"),
        ("δοκιμή@παράδειγμα.ελ, संपर्क@डाटामेल.भारत, почта@пример.рф", "[EMAIL], [EMAIL], [EMAIL]"),
        ("홍길동@example.kr, a@example.xn--p1ai, desk＠example.jp", "[EMAIL], [EMAIL], [EMAIL]"),
        ("Phone: 4155550132", "Phone: [PHONE]"),
        ("To order call 415-555-0132", "To order call [PHONE]"),
        ("[Ring](tel:+1%20415%205550132)", "[Ring](tel:[PHONE])"),
        ("4111 1111 1111 1111 12/27", "[CARD] 12/27"),
        ("5555-5555-5555-4444, 378282246310005, 3782 822463 10005", "[CARD], [CARD], [CARD]"),
        ("Heron,4111111111111111,415-555-0132,12", "Heron,[CARD],[PHONE],12"),
        (r'"Ring\n415-555-0132"', r'"Ring\n[PHONE]"'),
    ],
)
def test_masks(text, masked):
    assert redact(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Version 3.11.7, v10.0.19045.3803, 120.0.6099.109 and react@18.2.0",
        "2024-03-05 09:30:00 +0100, 05.03.2024, 03/05/2024 1030, 1999-2004",
        "Call on 2024-03-05",
        "$1,234,567.89, 1 234 567 890 €, +12.345678 and +1 000 000",
        "192.168.100.200, 10.0.0.1:8080, 255.255.255.0",
        "ISBN 978-0-306-40615-7, 0-306-40615-2, 9780306406157",
        "Order 112-3456789-1234567, order #4155550132, ORD-415-555-0132",
        "Order number: 4111111111111111, invoice no. 415-555-0132",
        "SKU: 415-555-0132, order 4111111111111111, 感谢@张三.他说得对",
        "4111 1111 1111 1112 fails the check",
        "550e8400-e29b-41d4-a716-446655440000 at 1709631000000",
        "0.4111111111111111 and https://example.com/status/4111111111111111",
        "100 200 300 400 500 6000, 256 512 1024 2048",
        "012 013 023 123, /members/heron06.26211932/",
        "logo@2x.png, @media, git@example.com:team/repo.git",
    ],
)
def test_leaves(text):
    assert redact(text) == text


def test_every_text_of_a_page_is_masked():
    private = "first_last@example.org or (415) 555-0132 or 4111 1111 1111 1111"
    data = {"@type": "Place", "telephone": "4155550132", "description": private}
    head = (
        f'<title>{private}</title><meta name="description" content="{private}">'
        f'<script type="application/ld+json">{json.dumps(data)}</script>'
    )
    body = (
        f'<main><h1>Contact</h1>{PROSE}<p>Use {private}.</p><img src="/a.png" alt="{private}">'
        '<p><a href="mailto:first_last@example.org">Mail</a> <a href="tel:4155550132">Ring</a>'
        f' <a href="/to?who=first_last%40example.org">{private}</a></p>'
        "<p>first_last<b>@</b>example.org, <b>(415)</b> 555-0132, (415)&nbsp;555&#45;0132,"
        " &#102;irst_last&#64;example&#46;org</p>"
        f"<table><tr><th>Who</th><th>How</th></tr><tr><td>Desk</td><td>{private}</td></table></main>"
    )
    options = {"images": True, "summary": True, "extract": {"all": "main"}}
    # That one needs a language model.
    formats = [name for name in get_args(Format) if name != "json"]
    page = read(html(body, head), URL, redact_pii=True, formats=formats, **options)
    for name, value in page.to_dict().items():
        sent = json.dumps(value)
        if name != "content_hash":
            assert not [part for part in ("_last", "0132", "1111") if part in sent], name
    assert "Use [EMAIL] or [PHONE] or [CARD]." in page.markdown


def test_a_refusal_is_masked_too():
    with pytest.raises(Problem, match=r"blocked. Write to \[EMAIL\]"):
        read(html("<p>You have been blocked. Write to desk@example.org</p>"), redact_pii=True)


@pytest.mark.parametrize(
    "unit", ["1", "1 ", "1-", "a", "a@", "a.", "@a.", "(1", "+", "tel:1 ", "<b>"]
)
def test_long_repeats_finish(unit):
    assert redact(unit * 8000 + " desk@example.org").endswith(" [EMAIL]")


@given(st.text("0123456789 +-().@ab\n", max_size=60))
def test_an_address_is_masked_in_any_company(text):
    assert "desk" not in redact(f"{text} desk@example.org {text}")

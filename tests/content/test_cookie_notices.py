"""A cookie notice is known by what it says and where it stands, with no help from its class."""

import pytest

from lacewing import read
from tests.content.pages import STORY, paragraphs

STORY_BOX = f"<div><h1>Flat boats</h1>{paragraphs(STORY[:2])}</div>"


@pytest.mark.parametrize("frame", ["{notice}{story}", "{story}{notice}"])
@pytest.mark.parametrize(
    ("text", "button"),
    [
        ("Questo sito utilizza cookie tecnici e di profilazione di terze parti.", "Accetta"),
        ("Wir verwenden Cookies, um unsere Seiten für Sie zu verbessern.", "Zustimmen"),
        ("Ce site dépose des cookies pour mesurer son audience.", "J'accepte"),
        ("Ta strona używa ciasteczek do celów statystycznych.", "Zgadzam się"),
        ("Sitemizde deneyiminizi iyileştirmek için çerezler kullanılır.", "Kabul et"),
        ("Мы используем файлы куки, чтобы сайт работал лучше.", "Принять"),
        ("当サイトでは利便性の向上のためにクッキーを使用しています。", "同意する"),
    ],
)
def test_a_notice_is_left_out(frame, text, button):
    notice = f'<div class="f"><div><p>{text}</p></div><div><button>{button}</button></div></div>'
    html = frame.format(notice=notice, story=STORY_BOX)
    assert read(html).text.split("\n\n") == ["Flat boats", *STORY[:2]]
    assert text in read(html, block_ads=False, only_main_content=False).text


@pytest.mark.parametrize(
    "shape",
    [
        "<div><p>{}</p><button>Order a box</button></div>",
        "<div><p>{} We accept cards.</p></div>",
        "<main><div><p>{}</p><button>Accept</button></div></main>",
    ],
)
def test_text_about_cookies_stays(shape):
    text = "Our cookies are baked each morning, with butter from the farm."
    assert text in read(STORY_BOX + shape.format(text)).text

import pytest

from lacewing.reading.formats.viewers import embedded_document
from tests.formats.making import PROSE, html


@pytest.mark.parametrize(
    ("body", "address"),
    [
        ('<embed src="a.PDF#page=2">', "a.PDF"),
        (
            "<h1>Fees</h1><object data=/get?id=1 type=application/pdf><a href=/x>No?</a></object>",
            "/get?id=1",
        ),
        (
            '<iframe src="/pdfjs/viewer.html?file=%2Fa.pdf"></iframe><a href=/a.pdf>Get</a>',
            "/a.pdf",
        ),
        (f'<embed src="a.pdf">{PROSE * 2}', None),
        ('<embed src="a.pdf"><a href=/next>Next</a>', None),
        ('<embed src="a.pdf"><embed src="b.pdf">', None),
        ('<iframe src="/map.html"></iframe>', None),
        ('<iframe src="http://["></iframe>', None),
    ],
)
def test_only_a_bare_viewer_stands_for_its_document(body, address):
    assert embedded_document(html(body).encode(), "text/html") == address

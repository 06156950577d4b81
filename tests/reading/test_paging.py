import pytest

from lacewing.options.jobs import CrawlOptions
from lacewing.reading.pipeline import read_source
from lacewing.reading.source import Source

SITE = "https://a.example"


@pytest.mark.parametrize(
    ("own", "html", "onward"),
    [
        ("/l", "<link rel=next href=/l/b>", "/l/b"),
        ("/l", "<a href=?_next=a~2Fb>Next page</a>", "/l?_next=a~2Fb"),
        ("/l?page=2", "<a href=?page=1>Zurück</a> <a href=?page=3>Weiter »</a>", "/l?page=3"),
        ("/l", "<a href=?page=2><span>Go to page </span>2</a>", "/l?page=2"),
        ("/l/", "<a href=/l/page/2/>Older posts</a>", "/l/page/2/"),
        ("/l", "<a href=?page=9>»</a> <a href=?page=2>›</a>", "/l?page=2"),
        ("/l", "<ul class=pager><li class=next><a href=/l2.html><i></i></a></ul>", "/l2.html"),
        ("/l", "<a aria-label='Next page' href=?from=20><svg/></a>", "/l?from=20"),
        (
            "/l?o=20",
            "<a href=?o=0>1</a> <b>2</b> <a href=?o=40>3</a> <a href=?o=60>4</a>",
            "/l?o=40",
        ),
        ("/l?p=2", "<a href=?p=1>1</a> <a href=?p=2>2</a> <a href=?p=3>3</a>", "/l?p=3"),
        ("/l", "<a href=/brands/next>Next</a> <a href=?page=2>Load more</a>", "/l?page=2"),
        ("/l?page=3", "<a href=?page=1>1</a> <a href=?page=2>2</a> <b>3</b>", None),
        ("/l?page=3", "<li class='next disabled'><a href=?page=4>Next</a>", None),
        ("/l", "<a href=/brands/next>Next</a> <a href=/about>More</a> <a href=#>Next</a>", None),
        ("/l/1", "<a href=/l/7>More</a>", None),
        ("/l", "<a rel=next href=https://b.example/>Next</a>", None),
    ],
)
def test_the_next_page(own, html, onward):
    body = f"<h1>Wares</h1><p>All that we have in the shop this week.</p>{html}"
    options = CrawlOptions(url=SITE + own, paginate=True)
    found = read_source(Source(body=body, url=SITE + own), options).hints.next_page
    assert found == (onward and SITE + onward)

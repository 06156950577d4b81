"""Error pages that come with the status 200."""

import pytest

from lacewing.options.reading import ReadingOptions
from lacewing.problems import Problem
from lacewing.reading.pipeline import read_source
from lacewing.reading.source import Source

JSON, TEXT = "application/json", "text/plain"


def read(body, content_type="text/html", path="/posts/7"):
    url = f"https://example.com{path}"
    source = Source(body=body, url=url, requested_url=url, status=200, content_type=content_type)
    return read_source(source, ReadingOptions())


@pytest.mark.parametrize(
    ("body", "content_type", "status"),
    [
        ("<h1>503 Service Unavailable</h1><p>No server can handle this request.", None, 200),
        ("<title>502 Bad Gateway</title><center>nginx</center>", None, 200),
        ("<h1>Error establishing a database connection</h1>", None, 200),
        ("<title>Acme</title><h1>We’ll be back soon!</h1><p>Sorry for the wait.", None, 200),
        ("<h1>Maintenance</h1><p>We are upgrading. Please check back later.", None, 200),
        ("<h1>Oops! Something went wrong.</h1>", None, 200),
        ("<p>503 Service Unavailable", None, 200),
        ("503 Service Temporarily Unavailable", TEXT, 200),
        ('{"error": {"code": 503, "message": "backend down"}}', JSON, 200),
        ('{"success": false, "message": "Try later", "data": null}', JSON, 200),
        ("<title>Page not found | Acme</title><h1>Sorry</h1><p>Try the search.", None, 404),
        ("<h1>404</h1><p>The page you asked for does not exist.", None, 404),
        ("<h1>Seite nicht gefunden</h1>", None, 404),
        ('{"error": "Not Found"}', JSON, 404),
    ],
)
def test_an_error_page_is_a_failure(body, content_type, status):
    with pytest.raises(Problem) as raised:
        read(body, content_type or "text/html")
    assert (raised.value.target_status, raised.value.retryable) == (status, status == 200)


@pytest.mark.parametrize(
    ("body", "content_type", "path"),
    [
        ("<h1>503 Service Unavailable</h1><p>The server is not ready.", None, "/status/503"),
        ("<h1>Bad Gateway</h1><p>A proxy got no answer.", None, "/errors/bad-gateway.html"),
        ("<h1>404 Not Found</h1><p>This status code means that nothing is there.", None, "/a"),
        ("<h1>Maintenance</h1><p>Oil the chain once a month.", None, "/bikes/3"),
        (
            "<h1>Something went wrong</h1>" + "<p>It began on a wet Tuesday in March." * 20,
            None,
            "/",
        ),
        ("<h1>Not found: the lost films of 1920</h1><p>A short list.", None, "/a"),
        ("<h1 hidden>Something went wrong</h1><p>We open at nine on weekdays.", None, "/a"),
        ("<h1>Error</h1><p>The base class of all exceptions.", None, "/api/7"),
        ('{"error": null, "status": "ok"}', JSON, "/a"),
        ('{"error": 0.02, "estimate": 3.1}', JSON, "/a"),
        ('["error"]', JSON, "/a"),
    ],
)
def test_a_page_about_errors_is_content(body, content_type, path):
    assert read(body, content_type or "text/html", path).page.markdown


def test_copies_of_a_short_page_share_a_digest_whatever_their_request_ids():
    first, second, other = (
        read(f"<h1>Virhe</h1><p>{text}").digest for text in ("8f3a61c2d9", "77b0e4aa10", "Muu")
    )
    assert first == second != other
    assert read("<p>A long page has none. " * 200).digest is None

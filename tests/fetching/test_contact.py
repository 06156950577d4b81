import pytest

from lacewing.problems import Problem
from lacewing.settings import FetchSettings


@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({"contact": "ops@example.org"}, " (self-hosted crawler; +ops@example.org)"),
        ({"contact": "https://a.org/bot", "user_agent": "Acme/1"}, "Acme/1 (+https://a.org/bot)"),
    ],
)
def test_every_request_names_the_contact(make_resident, site, settings, ending):
    site["/"] = "Here"
    make_resident(**settings).fetch(site.url())
    assert [hit.headers["User-Agent"].endswith(ending) for hit in site.hits] == [True, True]


@pytest.mark.parametrize("contact", ["me", "a@b.org\r\nX-More: 1", "https://a.org/)"])
def test_a_contact_that_is_no_address_is_refused(monkeypatch, contact):
    monkeypatch.setenv("LACEWING_CONTACT", contact)
    with pytest.raises(Problem, match=r"LACEWING_CONTACT.*email address"):
        FetchSettings.from_environment()

"""The short cut in normalising a URL gives what the parser does."""

import random

from ada_url import normalize_url

from lacewing.urls import normal_url

HOSTS = "a.test A.Test a.test:80 a.test:443 a.test:080 a.test:99999 127.1 0x7f.1 1.2.3.4.5 a_b.test"
HOSTS += " xn--a.test xn--bcher-kva.test a.test. a.test: :80 u:p@a.test [::1] . -"
PIECES = [*"////aB1.%?&=;:@,+~_-'|^\\#é\"{ ", "..", "%2e", "%2E", "%41"]


def outcome(normalise, url):
    try:
        return normalise(url)
    except ValueError:
        return None


def test_any_url_gets_the_parsers_form():
    chance = random.Random(1)
    for _ in range(30_000):
        rest = "".join(chance.choices(PIECES, k=chance.randrange(7)))
        url = f"{chance.choice(['http', 'https'])}://{chance.choice(HOSTS.split())}/{rest}"
        assert outcome(normal_url, url) == outcome(normalize_url, url), url

"""The ways in which a site goes down, each as what it then answers."""

import atexit
import socket
from secrets import token_hex

from tests.harness.site import Reply, article, redirect

LOGIN_FORM = "<title>Log in</title><h1>Log in</h1><form><input type=password></form>"
# No list of words knows these, so only the site's behaviour gives them away.
IN_FINNISH = "<title>Huoltokatko</title><h1>Huoltokatko</h1><p>Palaamme pian takaisin."
# Another host that needs no DNS. It does not listen, so it refuses every connection.
_ELSEWHERE = socket.socket()
_ELSEWHERE.bind(("127.0.0.1", 0))
atexit.register(_ELSEWHERE.close)


def _hang_up(hit):
    raise ConnectionAbortedError


def _redirecting(path, page, status=302):
    return lambda hit: page if hit.path.startswith(path) else redirect(f"{path}?from=x", status)


TROUBLES = {
    "503": lambda hit: Reply("Service Unavailable", status=503),
    "500": lambda hit: Reply("Oh dear.", status=500),
    "429": lambda hit: Reply("Slow down.", status=429, headers={"Retry-After": "1"}),
    "hang-up": _hang_up,
    "maintenance": _redirecting("/maintenance", "<h1>Down for maintenance</h1><p>Until noon."),
    "redirect": _redirecting("/huolto", IN_FINNISH, 301),
    "redirect away": lambda hit: redirect(f"http://127.0.0.1:{_ELSEWHERE.getsockname()[1]}/"),
    "login": _redirecting("/login", LOGIN_FORM),
    "error page": lambda hit: "<title>503 Service Unavailable</title><h1>Service Unavailable</h1>",
    "foreign page": lambda hit: f"{IN_FINNISH}<p>{hit.path} {token_hex(8)}",
    "page in the template": lambda hit: article("Virhe", "/p/0", text="Yritä myöhemmin uudelleen."),
    "error JSON": lambda hit: Reply('{"error": "no upstream"}', content_type="application/json"),
    "empty": lambda hit: "",
}


class Troubled:
    """Makes a site answer with `trouble`, robots.txt aside, while that is set."""

    def __init__(self, site):
        self.trouble = None
        self.healthy_page = site.pages["*"]
        site["*"] = self.answer

    def answer(self, hit):
        return TROUBLES[trouble](hit) if (trouble := self.trouble) else self.healthy_page(hit)

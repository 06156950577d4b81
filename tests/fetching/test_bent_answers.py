"""Answers and cookies that bend HTTP, with Chromium as the witness of what can be read."""

import asyncio
import random
import socketserver
import threading
from contextlib import suppress
from http.cookiejar import CookieJar

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from crawler.browser.executable import find_chromium
from crawler.downloadermiddlewares import retry
from crawler.fetching.cookies import cookie_header, store_cookies
from crawler.fetching.transport.messages import Answer
from crawler.fetching.transport.parsing import AnswerParser, Malformed
from crawler.sessions import Session
from lacewing.problems import Problem
from lacewing.settings import FetchSettings

BODY = b"<title>Pilots</title><p>The pilot boards at the outer buoy.</p>"
SIZE = len(BODY)
LENGTH, CHUNKED = b"Content-Length: %d" % SIZE, b"Transfer-Encoding: chunked"
CHUNKS = b"a\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (BODY[:10], SIZE - 10, BODY[10:])
BEFORE = [
    b"\r\n",
    b"\xef\xbb\xbf",
    b" ",
    b"HTTP/1.1 100 Continue\r\n\r\n",
    b"HTTP/1.1 103\nA: b\n\n",
]
STATUS_LINES = b"""HTTP/1.1  200 OK|http/1.1 200 ok|HTTP/1.2 200 OK|HTTP/2.0 200 OK|HTTP/2 200|\
HTTP/1 200 OK|HTTP/1.1 OK|HTTP/1.1|HTTP 200 OK|HTTP/1.1 200OK|HTTP/1.1\t200\tOK|HTTP/1.0 200 OK|\
HTTP/1.1 200 Tr\xe8s bien|HTTP/1.1 200 |HTTP/1.1 203 x|HTTP/1.1 0200 OK|HTTP/1.10 200""".split(b"|")
ODD_LINES = b"""no colon|: no name|X-A : b|Space In Name: a|X: a\r\n folded|X: a\nb c|X: a\rb|\
X: caf\xe9|Caf\xe9: a|X: \x01\x7f|X: \0|HTTP/1.1 200 OK|\tindented: a|X:|Connection: close|\
Content-Encoding: none|Content Length: 3|Upgrade: h2,h2c|Connection: Upgrade""".split(b"|")
FRAMINGS = [
    *[([LENGTH], BODY), ([], BODY), ([CHUNKED], CHUNKS)] * 2,
    *[([LENGTH, other], BODY) for other in (LENGTH, b"Content-Length: 5")],
    *[([b"Content-Length:" + odd], BODY) for odd in (b"", b"abc", b"-1", b"+5", b"5;", b"9" * 30)],
    *[([b"content-length : %d, %d " % (SIZE, size)], BODY) for size in (SIZE, 5)],
    *[([LENGTH, b"Transfer-Encoding: " + odd], BODY) for odd in (b"identity", b"none", b"8bit")],
    *[([CHUNKED, *more], CHUNKS) for more in ([CHUNKED], [LENGTH], [LENGTH, b"Content-Length: 5"])],
    *[([b"Transfer-Encoding " + odd], CHUNKS) for odd in (b":Chunked", b": chunked, identity")],
    *[([CHUNKED], odd + CHUNKS[1:]) for odd in (b"A  ", b"a;x=y", b"0" * 20 + b"a", b"0xa", b"9")],
    ([CHUNKED], CHUNKS.replace(b"\r", b"")),
    ([CHUNKED], CHUNKS[:-2] + b"a trailer\r\n\r\n"),
    ([LENGTH], BODY + b"\n<!-- cached -->\n"),
    ([CHUNKED], CHUNKS + b"junk"),
    ([LENGTH], BODY[:-1]),
    *[([CHUNKED], CHUNKS[:-cut]) for cut in (5, 7, 20)],
]


def bent_answer(dice):
    framing, body = dice.choice(FRAMINGS)
    lines = [b"Content-Type: text/html", *framing, *dice.sample(ODD_LINES, dice.randrange(3))]
    dice.shuffle(lines)
    before = dice.choice(BEFORE) if dice.random() < 0.2 else b""
    status = dice.choice(STATUS_LINES) if dice.random() < 0.4 else b"HTTP/1.1 200 OK"
    line_end = dice.choice([b"\r\n", b"\r\n", b"\n"])
    return before + line_end.join([status, *lines, b"", body])


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError, IndexError):
            path, cookie = self.rfile.readline().split()[1].decode(), b""
            while line := self.rfile.readline().strip():
                cookie = line[8:] if line.lower().startswith(b"cookie: ") else cookie
            echo = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + cookie.hex().encode()
            self.wfile.write(self.server.answers.get(path, echo))
            if path.startswith("/open"):
                self.rfile.read()


@pytest.fixture
def server(monkeypatch):
    # It hangs up unannounced, so a first attempt may meet a connection that is closing.
    monkeypatch.setattr(retry, "MAX_ATTEMPTS", 2)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, server.answers = True, {}
        server.origin = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def witness(server):
    """Gives the status and text that Chromium reads at each path, or None."""
    if not (chromium := find_chromium(FetchSettings())):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(server.origin)
        yield lambda paths: page.evaluate(
            """async (paths) => {
              const read = async (answer) => [answer.status, await answer.text()], all = [];
              for (const path of paths) all.push(await fetch(path).then(read).catch(() => null));
              return all;
            }""",
            paths,
        )


def test_we_read_what_chromium_reads(resident, server, witness):
    dice, whole = random.Random(1), BODY.decode()
    server.answers = {f"/{number}": bent_answer(dice) for number in range(300)}
    seen, differences = witness(list(server.answers)), []
    for (path, answer), theirs in zip(server.answers.items(), seen, strict=True):
        ours = None
        with suppress(Problem):
            response = resident.fetch(server.origin + path)
            ours = [response.status, response.body.decode()]
        # Chromium shows the chunks of HTTP/1.0 undecoded, and we decode them.
        is_undecoded = CHUNKED[-6:] in answer and theirs and theirs[1] != whole
        if ours != theirs and not (ours and ours[1] == whole) and not is_undecoded:
            differences.append((answer, theirs, ours))
    assert differences == []
    assert 150 < sum(1 for theirs in seen if theirs and theirs[1] == whole) < 280


COOKIES = b"""a=1; Version=1; Path="/"|b=1; Domain=; Path=/|c=caf\xe9|d=caf\xc3\xa9|\
e="x y"|f=a,b c|\
g={"k":"v"}|h|=i|j=|k = 1 ; path = /|l=1; Path=relative|m=1; Path=/in/|n=1; Path=/i|o=1; Max-Age=x|\
p=1; Max-Age=0|q=1; Expires=soon|r=1; Expires=Mon, 01-Jan-1601 00:00:00 GMT|s=1; Domain=b.test|\
t=1; expires=Thu Jan 1 00:00:01 1970; Max-Age=99|u=1; Domain=127.0.0.1|v=1; Port="1"|\
w=1; Version=x|expires=1|$x=1|y[0]=a=b|z=1;;; HttpOnly;|a=; Expires=Thu, 01 Jan 70 00:00:00 GMT|\
aa=1; Path=/none; Path=/|ab=1; Max-Age=99999999999999999999999|ac=\x01|ad=1; Domain=0.0.1"""


def test_we_return_the_cookies_that_chromium_returns(resident, server, witness):
    head = b"HTTP/1.1 200 OK\r\nSet-Cookie: %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
    server.answers = {f"/in/{n}": head % one for n, one in enumerate(COOKIES.split(b"|"))}
    paths = [path for setting in server.answers for path in (setting, "/in/echo", "/echo")]
    jar = Session()
    for path, (_, theirs) in zip(paths, witness(paths), strict=True):
        ours = resident.fetch(server.origin + path, cookies=jar).body.decode()
        assert bytes.fromhex(ours) == bytes.fromhex(theirs)
        jar = Session.from_state(orjson.loads(orjson.dumps(jar.state())))


@pytest.mark.parametrize(
    ("attribute", "reached"),
    [
        (b"", ["a.shop.co.uk"]),
        (b"Domain=.Shop.co.uk", ["a.shop.co.uk", "b.a.shop.co.uk", "shop.co.uk"]),
        (b"Domain=co.uk", []),
        (b"Domain=hop.co.uk", []),
        (b"Secure", []),
    ],
)
def test_the_hosts_that_a_cookie_reaches(attribute, reached):
    jar, hosts = CookieJar(), ["a.shop.co.uk", "b.a.shop.co.uk", "shop.co.uk", "hop.co.uk"]
    store_cookies(jar, "https://a.shop.co.uk/", [b"id=1; " + attribute])
    assert [host for host in hosts if cookie_header(jar, f"http://{host}/")] == reached


@pytest.mark.parametrize("path", ["/closed", "/open"])
@pytest.mark.parametrize("framing", [b"Content-Length: 200", CHUNKED, b"X: until it closes"])
def test_a_redirect_needs_no_body(resident, server, path, framing):
    server.answers[path] = b"HTTP/1.1 302 Found\r\nLocation: /there\r\n%s\r\n\r\n" % framing
    assert resident.fetch(server.origin + path).url.endswith("/there")


@pytest.mark.parametrize("said", [b"HTTP/1.1 200 OK\r\n\r\n" + BODY, b""], ids=["page", "nothing"])
def test_a_server_that_does_not_wait_to_be_asked(resident, said):
    async def answer(reader, writer):
        writer.write(said)
        writer.write_eof()
        await reader.read()
        writer.close()

    server = resident.run(asyncio.start_server(answer, "127.0.0.1"))
    url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
    if said:
        assert resident.fetch(url).body == BODY
    else:
        assert "closed without an answer" in resident.problem(url).detail
    resident.loop.call_soon_threadsafe(server.close)


@pytest.mark.parametrize("headers", [{"X": "a\r\nInjected: 1"}, {"X\nInjected": "1"}])
def test_a_header_cannot_carry_another(resident, site, headers):
    assert "cannot be sent" in resident.problem(site.url(), headers=headers).detail
    assert site.paths() == []


def parsed(pieces):
    answer = Answer(lambda: None)
    parser = AnswerParser(answer, is_head=False, may_lack_head=True)
    try:
        for piece in pieces:
            parser.feed(piece)
    except Malformed:
        return None
    return answer.status, answer.headers, answer.body, parser.is_done or parser.is_whole_at_close


@given(st.integers(), st.integers(1, 30), st.integers(0, 250), st.binary(max_size=3))
def test_an_answer_reads_the_same_in_any_pieces(seed, size, place, noise):
    whole = bent_answer(random.Random(seed))
    whole = whole[:place] + noise + whole[place:]
    assert parsed(whole[at : at + size] for at in range(0, len(whole), size)) == parsed([whole])


def test_a_page_with_no_head_is_read_but_another_service_is_not():
    assert parsed([BODY]) == (200, [], BODY, True)
    assert parsed([b"SSH-2.0-OpenSSH\r\n"]) is None

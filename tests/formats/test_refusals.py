import gzip
import json

import pytest

from lacewing import Code
from lacewing.reading.refusals import ScriptShell
from tests.formats.making import PROSE, URL, html, problem_of

MENU = '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>'
FOOTER = f"<footer>{'<a href=/more>Another link</a> ' * 80}© Harbour Post.</footer>"
SCRIPT = '<script src="/app.js"></script>'
FORM = "<form><label>Email</label><input><input type=password><button>Log in</button></form>"


def titled(title, body):
    return html(body, f"<title>{title}</title>")


WALLS = {
    "cloudflare": titled("Un instant…", "<h1>example.com</h1><div id=challenge-stage></div>"),
    "cloudflare-script": titled("Just a moment...", "<script>window._cf_chl_opt={}</script>"),
    "cloudflare-block": titled(
        "Attention Required! | Cloudflare", f"<h1>Sorry, you have been blocked</h1>{PROSE * 3}"
    ),
    "datadome": html('<iframe src="https://geo.captcha-delivery.com/captcha/"></iframe>'),
    "human": html("<div id=px-captcha></div>"),
    "imperva": html('<iframe src="/_Incapsula_Resource?x=1">Request unsuccessful.</iframe>'),
    "aws": html("<script>window.gokuProps = {}</script><div id=challenge-container></div>"),
    "akamai": titled(
        "Access Denied",
        '<h1>Access Denied</h1>You don\'t have permission to access "/a" on this server.',
    ),
    "f5": titled("Request Rejected", "The requested URL was rejected. Your support ID is: 1"),
    "plain": html(f"{MENU}<p>Please verify you are a human to continue.</p>{FOOTER}"),
    "captcha": titled("Bot check", "<p>Tick the box to get in.</p><div class=g-recaptcha></div>"),
    "traffic": html("<p>Our systems have detected unusual traffic from your network.</p>"),
    "rate": titled("Too Many Requests", "<h1>Too Many Requests</h1><p>Slow down.</p>"),
    "denied": titled("Access denied", "<p>You do not have permission to view this page.</p>"),
    "headline": titled("Shop", f"{MENU}<h1>Verify you are human</h1><p>Go on.</p>{FOOTER}"),
    "widget-alone": html(f"<div class=cf-turnstile></div>{SCRIPT}"),
    "with-a-form": titled(
        "Pardon Our Interruption", "<p>It made us think you were a bot.</p><input type=email>"
    ),
    "german": html("<p>Bitte bestätigen Sie, dass Sie kein Roboter sind.</p>"),
    "french": html("<p>Confirmez que vous n’êtes pas un robot.</p>"),
    "russian": html("<p>Подтвердите, что вы не робот</p>"),
    "chinese": html("<p>请完成安全验证</p>"),
}  # fmt: skip
LOGINS = {
    "form": titled("Sign in · Harbour", f"{MENU}<h1>Sign in to Harbour</h1>{FORM}{FOOTER}"),
    "bare": html(FORM),
    "heading": titled("Harbour", f"{MENU}<h2>Log in</h2>{FORM}<a href=/new>Join us</a>{FOOTER}"),
    "members": html(f"<h1>Members only</h1><p>This page is for members.</p>{FORM}"),
    "german": titled("Anmelden", "<form><input><input type=PASSWORD></form><p>Passwort</p>"),
    "email-first": titled("Log in", "<h1>Log in</h1><form><input type=email></form>"),
    "notice": html(f"{MENU}<p>You must be logged in to view this page.</p>"),
}
SHELLS = {
    "react": html(f"<noscript>Please enable JavaScript.</noscript><div id=root></div>{SCRIPT}"),
    "notice": html("<p>Please enable JavaScript to view this site.</p>"),
    "div-chrome": html(f"<div class=navbar>Home</div><div id=root></div>{FOOTER}{SCRIPT}"),
    "loading": html(f"{MENU}<div class=spinner>Loading…</div>{FOOTER}{SCRIPT}"),
    "chrome": html(f"{MENU}<main></main>{FOOTER}{SCRIPT}"),
    "heading": html(f"<h1>Products</h1><ul id=list></ul>{SCRIPT}"),
    "named": html("<h1>Tides</h1><div id=t></div><script>fill('#t')</script>"),
    "only-loading": html(f"<h1>Loading</h1>{SCRIPT}"),
    "intro": html(f"<h1>Shop</h1><p>All that we sell.</p><div id=app>Loading...</div>{SCRIPT}"),
}  # fmt: skip
HONEST = {
    "about-captchas": titled(
        "Are you a robot?",
        "<article><h1>Are you a robot?</h1><p>Sites ask you to verify you are human.</p>"
        f"<p>Some say they are checking your browser.</p>{PROSE}</article>",
    ),
    "quotes-a-wall": html("<h1>CAPTCHAs</h1><p>“Verify you are human” is a common prompt.</p>"),
    "short-note-on-walls": html(
        "<h1>How CAPTCHAs work</h1><p>A CAPTCHA asks you to prove you are human.</p>"
    ),
    "definition": titled("CAPTCHA", "<p>A CAPTCHA is a test that tells people from bots.</p>"),
    "advice": html("<h1>Lost a friend?</h1><p>If you have been blocked, the profile is gone.</p>"),
    "login-modal": html(f"<div><h1>Log in</h1>{FORM}</div><article>{PROSE}</article>"),
    "script-guide": html(f"<h1>How to enable JavaScript</h1><p>Enable JavaScript here.{SCRIPT}"),
    "all-in-noscript": html(
        f"<section id=main></section><noscript>{PROSE * 3}</noscript>{SCRIPT}"
        '<form style="display: none"><input type=password value="Log in"></form>'
    ),
    "named-like-a-wall": titled("Just a moment", f"<h1>Just a moment</h1>{PROSE}"),
    "error-reference": titled("403 Forbidden", f"<h1>403 Forbidden</h1>{PROSE * 3}"),
    "login-box": titled("Tides", f"<aside><h2>Log in</h2>{FORM}</aside><h1>Tides</h1>{PROSE}"),
    "short-with-login-box": titled("Hours", f"{FORM}<h1>Hours</h1><p>Open daily.</p>"),
    "login-guide": titled("Sign in to your account", f"<h1>Sign in</h1>{PROSE * 5}{FORM}"),
    "log-in-to-comment": html("<h1>Hours</h1><p>Open daily.</p><p>Please log in to comment.</p>"),
    "contact-form": html(
        "<h1>Contact</h1><form><textarea></textarea><p>Confirm you are not a robot</p></form>"
    ),
    "vendor-script": html(
        f'{PROSE}<script src="/_Incapsula_Resource?a"></script>'
        '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'
    ),
    "one-word": html(f"<p>OK</p>{SCRIPT}"),
    "widget": html(f"<h1>Hours</h1><p>Mon–Fri 9–5</p><div id=app></div>{SCRIPT}"),
    "notice": html(f"<noscript>Enable JavaScript</noscript><p>We are closed today.</p>{SCRIPT}"),
    "picture": html(f'<img src="/comic.png" alt="">{SCRIPT}'),
    "wiki-on-a-wall": titled(
        "Access denied - Wiki",
        "<h1>Access denied</h1><p>A film about a locksmith who retires to the coast.</p>"
        "<p>This page was last edited on 3 May.</p>",
    ),
    "explains-a-wall": titled(
        "Access denied", "<p>“Access denied” is the reply if you do not have permission.</p>"
    ),
    "api-reference": html(
        "<h1>Too many requests</h1><p>The API sends 429 when your request rate is too high.</p>"
    ),
    "about-loading": html(f"<h1>Loading</h1><ul><li>Pallets first</ul>{SCRIPT}"),
    "loading-guide": html(f"<h1>Loading</h1><p>Pallets go first.</p><div id=app></div>{SCRIPT}"),
    "heading-and-widget": html(f"<h1>Opening soon</h1><div id=map></div>{SCRIPT}"),
    "index": html(MENU + SCRIPT),
}


@pytest.mark.parametrize("status", [None, 200, 403, 503])
@pytest.mark.parametrize("name", WALLS)
def test_a_wall_is_blocked_under_any_status(name, status):
    problem = problem_of(WALLS[name], status=status)
    assert (problem.code, problem.target_status) == (Code.BLOCKED, status)


@pytest.mark.parametrize("name", LOGINS)
def test_a_login_page(name):
    assert problem_of(LOGINS[name]).code is Code.LOGIN_REQUIRED


@pytest.mark.parametrize("name", SHELLS)
def test_a_shell(name):
    problem = problem_of(SHELLS[name])
    assert isinstance(problem, ScriptShell)
    assert problem.code is Code.EMPTY


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_page_is_read(name):
    assert problem_of(HONEST[name], status=200) is None


PIECE = "<h1>Access denied</h1><p>A short film. Try again later.</p>"
HEADLINE = '<script type="application/ld+json">{"headline": "Access Denied"}</script>'
DATED = '<meta property="article:published_time" content="2024-03-05">'


@pytest.mark.parametrize(
    ("page", "url"),
    [
        (html(PIECE), "https://example.com/films/Access_Denied_(2019)"),
        (html(PIECE, HEADLINE), URL),
        (html(PIECE, f'{DATED}<meta property="og:title" content="Access denied">'), URL),
        (html(f"<article>{PIECE}<time>5 March 2024</time></article>"), URL),
    ],
)
def test_a_piece_named_like_a_wall_is_read_unless_it_came_in_place_of_another(page, url):
    assert problem_of(page, url=url, status=200) is None
    assert problem_of(page, url=url, requested_url=f"{URL}?other").code is Code.BLOCKED
    assert problem_of(page, url=url, status=503).code is Code.BLOCKED


@pytest.mark.parametrize(
    ("page", "path"),
    [
        (html(PIECE), "/kb/fix-access-denied-errors"),
        (html(PIECE), "/access-denied/contact"),
        (html(PIECE, HEADLINE.replace("Denied", "Denied at the Border")), "/news"),
        (html("<h1>Blocked</h1><p>Try again later.</p>"), "/unblocked"),
        (html("<h1>Access denied</h1><p>Reference #18.2f</p>", HEADLINE), "/access-denied"),
        (html("<h1>Access denied</h1>"), "/access-denied"),
    ],
)
def test_a_wall_is_not_taken_for_a_piece_with_its_words_in_the_name(page, path):
    assert problem_of(page, url=f"https://example.com{path}", status=200).code is Code.BLOCKED


def test_a_wall_is_not_saved_by_its_address_or_the_template_around_it():
    assert problem_of(html(PIECE, DATED)).code is Code.BLOCKED
    assert problem_of(WALLS["captcha"], url="https://example.com/bot-check").code is Code.BLOCKED


@pytest.mark.parametrize(
    ("vendor", "markup"),
    [
        ("Cloudflare", "<form action='/?__cf_chl_f_tk=1'></form>"),
        ("Cloudflare", "<div class='a cf-browser-verification'></div>"),
        ("Cloudflare", "<h1 data-translate=block_headline></h1>"),
        ("Google", "<form id=captcha-form action=index></form>"),
        ("SiteGround", "<meta http-equiv=refresh content='0;/.well-known/sgcaptcha/?r=1'>"),
        ("Fastly", "<script src='/_fs-ch-1T/script.js?reload=true'></script>"),
    ],
)
def test_a_wall_is_named_after_its_vendor(vendor, markup):
    assert f"({vendor})" in problem_of(html(f"{markup}{PROSE}")).detail


def test_a_heading_is_all_there_is_once_scripts_have_run():
    assert problem_of(SHELLS["heading"], strategy="dynamic") is None
    assert "wait_for" in problem_of(SHELLS["loading"], strategy="dynamic").hint


def test_a_blank_page_without_scripts_is_no_shell():
    problem = problem_of(html(""))
    assert problem.code is Code.EMPTY
    assert not isinstance(problem, ScriptShell)


def test_a_redirect_to_a_login_is_known_by_its_address():
    landed = "https://example.com/users/sign_in?token=secret"
    problem = problem_of(SHELLS["react"], url=landed, requested_url=URL)
    assert problem.code is Code.LOGIN_REQUIRED
    assert "/users/sign_in" in problem.detail
    assert "secret" not in problem.detail
    guide = "https://example.com/docs/login/"
    assert problem_of(html(PROSE * 3), url=guide, requested_url=URL) is None


@pytest.mark.parametrize(
    ("status", "code", "retryable"),
    [
        (400, Code.STATUS, False),
        (401, Code.LOGIN_REQUIRED, False),
        (403, Code.BLOCKED, False),
        (404, Code.STATUS, False),
        (408, Code.STATUS, True),
        (429, Code.BLOCKED, True),
        (451, Code.BLOCKED, False),
        (503, Code.STATUS, True),
        (599, Code.STATUS, True),
    ],
)
@pytest.mark.parametrize(
    "body", [html(f"<h1>Not today</h1>{PROSE * 50}"), "Not today", '{"error": "Not today"}']
)
def test_an_error_status_always_raises_in_the_sites_words(body, status, code, retryable):
    problem = problem_of(body, status=status)
    assert (problem.code, problem.retryable, problem.target_status) == (code, retryable, status)
    assert "Not today" in problem.detail
    assert len(problem.detail) < 400


@pytest.mark.parametrize("body", [WALLS["human"], LOGINS["form"], b"", b"\x89PNG\r\n", b"%PDF-1."])
@pytest.mark.parametrize("status", [404, 410])
def test_a_missing_page_is_missing_whatever_it_shows(body, status):
    assert problem_of(body, status=status).code is Code.STATUS


def test_no_news_article_is_refused(shared_data):
    with gzip.open(shared_data / "news/truth.jsonl.gz") as lines:
        ids = [json.loads(line)["id"] for line in lines][::5]
    bodies = [gzip.decompress((shared_data / f"news/html/{i}.html.gz").read_bytes()) for i in ids]
    assert [problem_of(body) for body in bodies] == [None] * len(ids)

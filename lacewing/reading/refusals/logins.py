"""Login pages that stand in for the page that was asked for."""

import re

from lacewing.phrases import Phrases
from lacewing.reading.refusals.view import PageView, texts_in

_LOG_IN = (
    r"(?:log[ -]?[io]n|sign[ -]?[io]n|anmeld(?:en|ung)|einloggen|connexion|se connecter"
    r"|connectez-vous|identifiez-vous|iniciar? sesión|entrar|iniciar sessão|accedi|inloggen"
    r"|logga in|zaloguj(?: się)?|logowanie|вход|войти|авторизация"
    r"|giriş yap|ログイン|登录|登入|로그인)"
)
_MENTION = re.compile(rf"(?<![a-z]){_LOG_IN}(?![a-z])", re.IGNORECASE)
_HEADLINE = re.compile(
    rf"(?:^|[-|–—·:‹] )(?:please |member |user |customer |account )?{_LOG_IN}"
    r"(?: (?:to|with|or|required|page)\b| [-|–—·:‹/]|\W*$)|^welcome back|^authentication required",
    re.IGNORECASE,
)
_DEMANDS = Phrases(
    r"(?i)(?:you (?:must|need to|have to)|please) (?:be )?(?:log|sign)(?:ged|ed)?[ -]?in"
    r"(?: or \w+(?: up)?)? to (?:view|see|access|continue|read)",
    r"(?im)^(?:log|sign)[ -]?in to (?:view|see|access|continue)",
    r"(?im)^(?:(?:login|authentication) required|(?:members|subscribers) only)",
    r"(?im)^restricted (?:area|access)",
    r"(?i)content is password.protected",
)
_LOGIN_URL = re.compile(
    r"//(?:login|signin|sso|auth|accounts|idp)\."
    r"|[/_-](?:log[-_]?[io]n|sign[-_]?in|sso|authorize|authwall|sessions?/new|servicelogin)"
    r"(?:\.\w+)?(?:/|$)",
    re.IGNORECASE,
)
_PASSWORD = "input[type=password]"
_USER_NAME = "input[type=email], input[autocomplete*=username]"

# Lengths of text.
_SENTENCE = 50
_TERSE = 300


def is_login_page(view: PageView) -> bool:
    landed, asked = view.source.url, view.source.requested_url
    if asked and asked != landed and _is_login_url(landed) and not _is_login_url(asked):
        return bool(view.content.css_first(_PASSWORD)) or _prose_length(view) < _TERSE
    has_inputs = bool(view.tree.tags("input"))
    if has_inputs and view.tree.css_first(_PASSWORD) and view.content.css_first(_PASSWORD):
        return _is_about_its_form(view)
    if len(view.text) > _TERSE:
        return False
    if _DEMANDS.found_in(view.text):
        return _prose_length(view) < _TERSE // 2 and not view.content.css_first("article")
    # Some sites ask for the password only on a second page.
    return bool(has_inputs and _HEADLINE.search(view.title) and view.content.css_first(_USER_NAME))


def _is_about_its_form(view: PageView) -> bool:
    """Tells a login page from a page with a login box."""
    if _HEADLINE.search(view.title):
        return _prose_length(view) < 2 * _TERSE
    if view.content.css_first("article p") and not view.content.css_first(f"article {_PASSWORD}"):
        return False
    headings = [" ".join(node.text().split()) for node in view.content.css("h1, h2")[:2]]
    if any(map(_HEADLINE.search, headings[:1])) or _DEMANDS.found_in(view.text):
        return _prose_length(view) < _TERSE
    in_forms = sum(len(text) for form in view.content.css("form")[:5] for text in texts_in(form))
    is_only_a_form = not headings and view.own_length - in_forms < _SENTENCE
    return is_only_a_form and view.own_length < _TERSE and bool(_MENTION.search(view.text))


def _prose_length(view: PageView) -> int:
    return sum(len(text) for text in texts_in(view.content) if len(text) > _SENTENCE)


def _is_login_url(url: str | None) -> bool:
    return bool(_LOGIN_URL.search(re.split("[?#;]", url or "")[0]))

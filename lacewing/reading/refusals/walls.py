"""Bot walls and challenges, known by their vendors' markup or by what they say to the visitor."""

import re
from urllib.parse import unquote, urlsplit

from lacewing.phrases import Phrases
from lacewing.reading.metadata.bylines import lineage
from lacewing.reading.metadata.declared import text_of
from lacewing.reading.metadata.titles import letters_of
from lacewing.reading.refusals.view import PageView

# Markup of the wall itself. The scripts that these vendors add to ordinary pages are not here.
_VENDOR_MARKUP = {
    "Cloudflare": "[action*=__cf_chl], #challenge-error-text, #challenge-running, #challenge-stage,"
    " #cf-challenge-running, .cf-browser-verification, [data-translate=block_headline]",
    "DataDome": "[src*='captcha-delivery.com']",
    "HUMAN": "#px-captcha, .px-captcha-container, script[src*='captcha.px-c']",
    "Imperva": "iframe[src*='_Incapsula_Resource'], #distilIdentificationBlock",
    "Akamai": "#sec-if-cpt-container, #sec-cpt-if",
    "Anubis": "#anubis_challenge",
    "DDoS-Guard": "#ddg-captcha, script[src*='ddos-guard/js-challenge']",
    "Amazon": "form[action*='/errors/validateCaptcha']",
    "Google": "form#captcha-form[action=index]",
    "Yandex": "form[action*='/checkcaptcha']",
    "SiteGround": "meta[content*='/.well-known/sgcaptcha']",
    "Radware": "script[src*='captcha.perfdrive.com']",
    "Fastly": "script[src*='/_fs-ch-'][src*='script.js']",
}
_MARKS = [
    (vendor, selector)
    for vendor, markup in _VENDOR_MARKUP.items()
    for selector in markup.split(", ")
]
# The longest name or value in each selector. A source is much quicker to search than its tree,
# unless it is large, which with so little text means that it is mostly scripts.
_LARGEST_TRACED = 50_000
_TRACES = Phrases(
    *(
        "(?i)" + re.escape(max(re.findall(r"(?<=')[\w./-]+|[\w-]+", selector), key=len))
        for _, selector in _MARKS
    )
)
# Scripts that ordinary pages may carry too, so they count only where there is nothing else.
_VENDOR_SCRIPTS = {
    "Cloudflare": "_cf_chl_opt",
    "AWS WAF": "gokuProps",
    "Kasada": "KPSDK",
    "Imperva": "_Incapsula_Resource",
    "Sucuri": "sucuri_cloudproxy_js",
    "F5": 'window["bobcmn"]',
    "Akamai": "bm-verify",
}

# A wall's whole title or heading.
_HEADLINE = re.compile(
    r"""\W*(?P<term>
      just.a.moment | attention.required | one.more.step | pardon.our.interruption
    | (?:403\W+)?(?:access.(?:denied|blocked|restricted)|forbidden) | request.(?:rejected|blocked)
    | (?:429\W+)?too.many.requests | (?:human|bot|security).(?:verification|check) | robot.check
    | are.you.(?:a.)?(?:robot|human|bot) | robot.or.human | bot.or.not | client.challenge | captcha
    | (?:please.)?(?:verify|confirm|prove).(?:that.)?you(?:.are|.re).(?:a.)?(?:human|not.a.robot)
    | blocked | error.10\d\d
    | verification.required | vercel.security.checkpoint | ddos-guard | you.are.being.rate.limited
    | zugriff.verweigert | accès.refusé | acceso.denegado | acesso.negado | accesso.negato
    | toegang.geweigerd | доступ.(?:запрещ[её]н|ограничен) | 访问被拒绝 | 安全验证 | 人机验证
    )\W*(?:[-|–—].{1,80})?""",
    re.IGNORECASE | re.VERBOSE,
)
_YOU_ARE_HUMAN = r"(?:that )?you(?: are|.re) (?:a )?(?:human|not a (?:ro)?bot|real person)"
# What walls say to the visitor, in lower case.
_DEMANDS = Phrases(
    rf"verify(?:ing)? {_YOU_ARE_HUMAN}",
    rf"confirm {_YOU_ARE_HUMAN}",
    rf"prove {_YOU_ARE_HUMAN}",
    rf"sure {_YOU_ARE_HUMAN}",
    r"let us know you(?: are|.re) not a robot",
    r"checking (?:your browser|if the site connection is secure)",
    r"verifying your browser",
    r"needs to review the security of your connection",
    r"enable (?:javascript and cookies to continue|js and disable any ad ?blocker)",
    r"performing security verification",
    r"you(?: have|.ve) been (?:temporarily )?(?:blocked|rate.limited)",
    r"your (?:request|access|ip(?: address)?)(?: to this \w+)? (?:has been|was|is)"
    r" (?:temporarily )?(?:blocked|denied|limited|banned|flagged)",
    r"access to this (?:page|site|website|resource) (?:has been|is|was) (?:denied|blocked)",
    r"unusual (?:traffic|activity) from your",
    r"detected (?:unusual|suspicious|automated) (?:traffic|activity|requests)",
    r"made us think (?:that )?you (?:were|are) a bot",
    r"press (?:&|and) hold (?:the button )?to confirm",
    r"please (?:complete|solve) th(?:e|is) (?:security check|captcha)",
    r"complete the (?:security check|captcha|challenge) (?:below )?to (?:access|cont|proceed)",
    r"solve the (?:captcha|challenge) (?:below )?to (?:access|continue|proceed)",
    r"using a security service to protect itself",
    r"the requested url was rejected",
    r"incapsula incident id",
    r"sucuri website firewall",
    r"you don.t have permission to access .+ on this server",
    r"request blocked\W+we can.t connect",
    r"has banned (?:you|your) ",
    r"undeclared automated tool",
    r"dass (?:sie|du) (?:ein mensch|kein (?:ro)?bot)",
    r"que vous (?:êtes (?:un )?humain|n.êtes pas un robot)",
    r"que (?:usted )?(?:(?:eres|es) (?:un )?(?:ser )?humano|no (?:eres|es) un robot)",
    r"que você (?:é (?:um )?humano|não é um robô)",
    r"che (?:sei un (?:essere )?umano|non sei un robot)",
    r"dat (?:u|je) (?:een mens|geen robot) bent",
    r"że (?:jesteś człowiekiem|nie jesteś robotem)",
    r"что (?:вы (?:не (?:ро)?бот|человек)|запросы отправляли вы)",
    r"insan olduğunuzu doğrula",
    r"人間であることを確認",
    r"ロボットではないことを確認",
    r"您是(?:否是)?真人",
    r"请完成(?:安全|人机)?验证",
    r"사람인지 확인",
    r"로봇이 아님을",
)
# Under a wall's headline, these show that the page speaks of this very visit.
_SURE_SIGNS = re.compile(
    r"ray id|(?:reference|incident|support|request) (?:#|id|number)|your (?:ip|browser|request)"
    r"|you (?:do not|don.t) have (?:permission|access)|automated (?:access|requests|traffic)"
    r"|^nginx",
    re.IGNORECASE | re.MULTILINE,
)
_FAINT_SIGNS = re.compile(
    r"this (?:page|site|website|server|resource)|try again (?:later|in)|to continue", re.IGNORECASE
)
# A page about walls quotes their words, or reports them.
_REPORTED = re.compile(
    r"[\"“„«「][^\"“”„«»「」\n]{1,200}[\"“”»」]"
    r"|\b(?:asks|asked|tells|says|(?:sites?|they|captchas|often|that) (?:ask|say|tell))\b[^.\n]*"
    r"|\b(?:if|when|whether) you\b[^.\n]*"
)
# Under a wall's headline, these show that the page explains the term, or is an edited work.
_EXPLAINS = r"\W? (?:error |message |page )?(?:is (?:an?|the)|was (?:an?|the)|means|refers to) "
_ASIDE = re.compile(r"\bwhen (?:your?|an?|the)\b[^.\n]*|page was last \w+", re.IGNORECASE)
_CAPTCHA = ".g-recaptcha, .h-captcha, .cf-turnstile, iframe[src*=captcha], img[src*=captcha]"
_CHALLENGE = f"{_CAPTCHA}, script[src*='/challenge-platform/'][src*='/orchestrate/']"
_FIELDS = "textarea:not([name*=response]), input[type=email], input[type=password], select"
# In an address: a file's extension, or a qualifier as in "Blocked_(film)".
_AFTER_NAME = re.compile(r"[.(].*")
_BYLINE = "time, [rel~=author]"
_ARTICLE = "article p ~ p, pre code"

# Lengths of text: all on the page, then that which is its own.
_MAX_WALL = 4000
_LONG = 2000
_SHORT = 1000
_TERSE = 400
_BARE = 60


def wall_vendor(view: PageView) -> str | None:
    """The vendor whose wall this is."""
    tree, text = view.tree, view.text
    if len(text) > _MAX_WALL:
        return None
    is_small = len(tree.raw_html) < _LARGEST_TRACED
    marks = [_MARKS[at] for at in _TRACES.found_in(tree.raw_html)] if is_small else _MARKS
    if marks and tree.css_first(",".join(mark for _, mark in marks)) and view.own_length < _LONG:
        return next(vendor for vendor, mark in marks if tree.css_first(mark))
    if len(text) > _TERSE or not view.declared.scripts:
        return None
    if len(text) > _BARE and not _count_demands(text):
        return None
    scripts = "".join(script.html or "" for script in view.declared.scripts)
    return next((vendor for vendor, mark in _VENDOR_SCRIPTS.items() if mark in scripts), None)


def speaks_as_wall(view: PageView) -> bool:
    """Any one sign is common on honest pages, so the longer the page, the more it takes."""
    if len(view.text) > _MAX_WALL:
        return False
    if _HEADLINE.fullmatch(view.title) or _HEADLINE.fullmatch(view.heading):
        return _bears_out_headline(view) and not view.tree.css_first(_ARTICLE)
    demands = _count_demands(view.text)
    if demands:
        is_wall = view.own_length < (_TERSE if demands == 1 else _SHORT)
    else:
        is_wall = len(view.text) < _BARE and view.tree.css_first(_CAPTCHA) is not None
    # A form may have a CAPTCHA without being a wall.
    return is_wall and not view.content.css_first(f"{_FIELDS}, {_ARTICLE}")


def _bears_out_headline(view: PageView) -> bool:
    rest = "\n".join(line for line in view.text.splitlines() if not _HEADLINE.fullmatch(line))
    if _count_demands(rest) or view.tree.css_first(_CHALLENGE):
        return view.own_length < _LONG
    if any(re.search(re.escape(term) + _EXPLAINS, rest, re.IGNORECASE) for term in _terms(view)):
        return False
    said = _ASIDE.sub("", rest)
    if _SURE_SIGNS.search(said):
        return view.own_length < _TERSE
    if rest and _is_titled_piece(view):
        return False
    if _FAINT_SIGNS.search(said):
        return view.own_length < _TERSE
    return view.own_length < len(view.heading) + _BARE // 2


def _is_titled_piece(view: PageView) -> bool:
    """Whether the wall's words are just the name of the page that was asked for.

    A real wall is served at any URL, so neither the URL nor an article's headline has its words.
    """
    source, declared = view.source, view.declared
    if source.requested_url not in (None, source.url) or (source.status or 200) >= 400:
        return False
    names = [text_of(item.get("headline")) or "" for item in declared.own_items]
    last_segment = urlsplit(source.url or "").path.rstrip("/").rpartition("/")[2]
    names.append(_AFTER_NAME.sub("", unquote(last_segment)))
    if "article:published_time" in declared.meta:
        names.append(declared.meta.get("og:title", ""))
    for heading in declared.elements["h1"][:1]:
        article = next((node for node in lineage(heading) if node.tag == "article"), None)
        if article and article.css_first(_BYLINE):
            names.append(view.heading)
    headlines = filter(_HEADLINE.fullmatch, (view.title, view.heading))
    return not set(map(letters_of, names)).isdisjoint(map(letters_of, (*headlines, *_terms(view))))


def _terms(view: PageView) -> list[str]:
    """The wall's words in the title and the heading, without the site's name after them."""
    matches = map(_HEADLINE.fullmatch, (view.title, view.heading))
    return [match["term"] for match in matches if match]


def _count_demands(text: str) -> int:
    lowered = text.lower().replace("\u00a0", " ")
    if not _DEMANDS.found_in(lowered):
        return 0
    return len(_DEMANDS.found_in(_REPORTED.sub("x", lowered)))

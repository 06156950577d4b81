"""The parts of a URL that only follow a visitor, and say nothing of the page."""

import re

_TRACKING = (
    r"(?:utm|mtm|hsa)_[^=]*|pk_(?:campaign|kwd|source|medium|content)|[gd]clid|gclsrc|[gw]braid"
    r"|gad_source|gad_campaignid|srsltid|_ga|_gl|(?:fb|ms|tw|tt|y)cli?d|msclkid|igshid|li_fat_id"
    r"|mc_[ce]id|mkt_tok|_hsenc|_hsmi|__hs(?:tc|sc|fp)|hsctatracking|vero_id|oly_(?:anon|enc)_id"
)
_SESSION = r"phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid"
SESSION_NAME = re.compile(_SESSION, re.I)
# These also name stories and conference sessions, so the value has to look like a random token.
_MAYBE_SESSION = r"sid|sess|sessid|session|session_?id"
_TOKEN = r"(?![\d-]*$)(?:[\da-f-]{16,}|(?=\D*\d)[\da-z]{20,})"
# Matches a query's `name=value`.
TRACKING_PAIR = re.compile(
    rf"(?:{_TRACKING}|{_SESSION})(?:=|$)|(?:{_MAYBE_SESSION})={_TOKEN}$", re.I
)
# Java's ;jsessionid=…, and ASP.NET's cookieless /(S(…))/.
PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*|/\((?:[A-Z]\([\w-]+\))+\)(?=/)", re.I)

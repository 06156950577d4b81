"""Links that change something for a user who is logged in, though they are only fetched."""

import re
from urllib.parse import unquote

from crawler.policy.refusal import Refusal

DESTRUCTIVE = Refusal(
    "destructive",
    "It looks like a link that would delete or change something;"
    " set `include_destructive` to fetch it.",
)

_VERB = (
    r"delete|remove|destroy|erase|purge|trash|unsubscribe|opt[-_ ]?out|cancel|deactivate|disable"
    r"|revoke|terminate|unfollow|unpublish|disconnect|approve|reject|toggle|reset"
    r"|(?:empty|clear|add[-_ ]?to)[-_ ]?(?:cart|basket)|close[-_ ]?account|mark[-_ ](?:all|as)"
    r"|l(?:ö|oe)schen|entfernen|abbestellen|k(?:ü|ue)ndigen|stornieren|supprimer|annuler"
    r"|(?:se[-_ ])?d[ée]sabonner|d[ée]sinscri(?:re|ption)|eliminar|borrar|cancelar|excluir|elimina"
    r"|verwijder(?:en)?|usuń|удалить|отписаться|削除|删除|退订|삭제"
)
# A whole path segment or query word, with one more word at most on either side: /delete-order,
# /user_delete.php, /deleteUser. So /help/how-to-delete-an-order is still a page to read.
_URL = re.compile(
    rf"[/?&=:#](?:(?i:[a-z]+[-_.]|do)?(?i:{_VERB}|del(?=[=.]|$))|[a-zA-Z][a-z]+(?:Delete|Remove))"
    r"(?:(?:[-_](?:my|this|all|from))?[-_][a-zA-Z\d]+|(?:[A-Z][a-z]+){1,2})?(?:[-_]\d+)?"
    r"(?:\.\w+)?(?:[/?&=;#]|$)"
    # A site puts a token against forged requests only on a link that does something.
    r"|[?&](?i:_?(?:wpnonce|[cx]srf\w*|sesskey|authenticity_token))="
)
# A bare "Cancel" leads back to an ordinary page.
_TEXT = re.compile(
    rf"\W*(?!cancel\W*$|annuler\W*$|cancelar\W*$|reset\b)(?:{_VERB})"
    r"(?: (?:my|this|all|from))?(?: [\w#]+)?(?: #?\d+)?\W*",
    re.IGNORECASE,
)


def destructive_refusal(url: str, text: str = "") -> Refusal | None:
    address = unquote("/" + url.split("/", 3)[-1])
    return DESTRUCTIVE if _URL.search(address) or _TEXT.fullmatch(text) else None

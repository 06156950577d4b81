"""Pages whose content comes by script."""

import re

from selectolax.lexbor import LexborNode

from lacewing.reading.refusals.view import PageView, texts_in
from lacewing.reading.source import EmptyPage

# Lengths of text. A shell may come with its menus and footer, and a heading of its own.
_MAX_SHELL = 4000
_MAX_HEADING = 60
_MAX_BESIDE_APP = 200
_MAX_NOTICE = 250

APP_ROOTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root,"
    " #application, app-root, [data-reactroot], [ng-view], [ui-view], main"
)
_CONTAINERS = f"{APP_ROOTS}, div[id], section[id], ul[id], tbody[id]"
# Any other empty container may as well be for a map or a chat box.
_FOR_CONTENT = f"{APP_ROOTS}, ul[id], tbody[id], " + ", ".join(
    f":is(div, section)[id*={name} i]"
    for name in ("app", "content", "data", "feed", "item", "list", "main", "post", "product",
                 "result", "root", "table", "view")
)  # fmt: skip
_MOST_CONTAINERS = 20
_SCRIPT_NOTICE = re.compile(
    r"(?:enable|activate|turn on|requires?|needs?|without|aktivier\w+|activ\w+|habilit\w+|abilit\w+"
    r"|ative|включите)\b.{0,30}javascript"
    r"|javascript.{0,30}(?:required|disabled|enabled|turned off|not available|aktivier|有効|启用)",
    re.IGNORECASE,
)
_WAITING = re.compile(
    r"\W*(?:(?:loading|please wait|one moment|initiali[sz]ing|redirecting|wird geladen|lädt|laden"
    r"|chargement|cargando|carregando|caricamento|загрузка)(?:(?:,? \w+){1,4} ?(?:\.\.\.|…))?"
    r"|(?:読み込み中|加载中|로딩 ?중))\W*",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？]")


class ScriptShell(EmptyPage):
    """A page with no content until a browser runs its scripts."""


def is_shell(view: PageView, rendered: bool) -> bool:
    """Whether scripts have yet to bring the content.

    Once they have run (`rendered`), an empty container no longer says that more is to come.
    """
    if len(text := view.text) > _MAX_SHELL:
        return False
    lines = text.splitlines()
    if not view.declared.scripts:
        return bool(lines) and all(map(_is_notice, lines))
    if sum(len(line) > _MAX_NOTICE for line in lines) > 1:
        return False
    content = view.content
    own = _real_lines(content)
    if sum(map(len, own)) > _MAX_BESIDE_APP:
        return False
    # Over text of its own, the plain heading "Loading" is the page's subject.
    if own and view.heading.isalpha():
        lines = [line for line in lines if line != view.heading]
    is_waiting = any(map(is_placeholder, lines))
    if not own:
        is_blank = not (text.strip() or content.css_first("img"))
        return is_waiting or is_blank or bool(_empty(content, _CONTAINERS))
    if len(own) == 1 and len(own[0]) < _MAX_HEADING and not _SENTENCE_END.search(own[0]):
        is_loading = any(map(_WAITING.fullmatch, lines))
        return is_loading or (not rendered and _awaits_filling(view))
    # Beside more than a heading, an empty container is mostly a widget.
    return is_waiting and bool(_empty(content, APP_ROOTS))


def _awaits_filling(view: PageView) -> bool:
    """Whether an empty container is named for content, or a script in the page names it."""
    content, code = view.content, view.declared.code
    return bool(_empty(content, _FOR_CONTENT)) or any(
        re.search(rf"[\"'#]{re.escape(node.id or '')}[\"']", code)
        for node in _empty(content, _CONTAINERS)
    )


def _empty(content: LexborNode, selector: str) -> list[LexborNode]:
    nodes = content.css(selector)[:_MOST_CONTAINERS]
    return [node for node in nodes if not (_real_lines(node) or node.css_first("img"))]


def _real_lines(node: LexborNode) -> list[str]:
    return [line for line in texts_in(node) if not is_placeholder(line)]


def is_placeholder(line: str) -> bool:
    """Whether a line only says that content is on its way, or needs scripts."""
    return _is_notice(line) or (len(line) < _MAX_NOTICE and bool(_WAITING.fullmatch(line)))


def _is_notice(line: str) -> bool:
    lowered = line.lower()
    if len(line) > _MAX_NOTICE or "javascript" not in lowered or lowered.startswith("how "):
        return False
    return bool(_SCRIPT_NOTICE.search(line))

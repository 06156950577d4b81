"""A page's text, made fit to quote in an alert."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from lacewing.changes.lines import MARKS

ELLIPSIS = "\u2026"

_PART_MARKS = re.compile(rf"^(?:{'|'.join(map(re.escape, MARKS))})", re.M)
_BLOCK_MARKS = re.compile(r"^(?:[ >]|#{1,6} |[-*] |\d{1,9}\. )+", re.M)
_INLINE_MARKS = re.compile(
    r"\\([!-/:-@\[-`{-~])|\]\((?>[^()\s]|\([^()\s]*+\))*+\)|!?\[(?=[^\[\]\n]*+\]\()|[*`]|~~"
)
# Each is what some mail or chat program makes a link of, without being asked.
_SCHEME = re.compile(r":(?=[/\\]{2})|(?:(?<=mailto)|(?<=\btel)|(?<=\bsms)):(?=\S)", re.I)
_DOT = re.compile(r"(?<=\S)\.(?=([\w-]+))")
_IP_ADDRESS = re.compile(r"\b(\d{1,3}\.\d{1,3}\.\d{1,3})\.(?=\d{1,3}\b)")
_WWW = re.compile(r"(www)\.(?=\S)", re.I)
_JOINERS = "\u200c\u200d"


def plain(markdown: str) -> str:
    """Of watched text: without its marks, Markdown's, and the targets of links."""
    markdown = _PART_MARKS.sub("", markdown)
    return _INLINE_MARKS.sub(lambda mark: mark[1] or "", _BLOCK_MARKS.sub("", markdown))


def inert(text: str) -> str:
    """On one line, with no control character, and with each address written as example[.]com."""
    text = "".join(
        character
        for character in " ".join(text.split())
        if character in _JOINERS or unicodedata.category(character) not in ("Cc", "Cf", "Cs")
    )
    text = _SCHEME.sub("[:]", _WWW.sub(r"\1[.]", _IP_ADDRESS.sub(r"\1[.]", text)))
    text = _DOT.sub(lambda dot: "[.]" if _is_domain_ending(dot[1]) else ".", text)
    # Mail programs and ntfy decode =?utf-8?b?...?= in a subject, and it may hold anything.
    return text.replace("=?", "= ?")


def _is_domain_ending(label: str) -> bool:
    # Slow to load, and needed only once there is an alert.
    from lacewing.reading.extras.pii import top_level_domains

    ending = re.split(r"[-_]", label.lower())[0]
    return ending == "xn" or ending in top_level_domains()


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + ELLIPSIS


def utf16_length(text: str) -> int:
    """The stricter of the two ways in which a service may count characters."""
    return len(text.encode("utf-16-le")) // 2


def fit(pieces: Iterable[str], room: int, size: Callable[[str], int] = utf16_length) -> str:
    """As many pieces as there is room for, each whole, so that no escape or link is cut."""
    kept: list[str] = []
    room -= size(ELLIPSIS)
    for piece in pieces:
        if (room := room - size(piece)) < 0:
            return "".join([*kept, ELLIPSIS])
        kept.append(piece)
    return "".join(kept).strip()

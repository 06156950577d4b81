"""What an element's tag, class and attributes say that it is."""

import re
from typing import Final, Literal

from lacewing.reading.blocks import Attributes, Style

Role = Literal["clutter", "hidden", "math", "code", "signature", "title", "lines", "tabs"]

# What a browser saw of an element in a rendered page: "shown" or "hidden", "box" for a block,
# and "lines" or "flows" where its newlines begin or cease to be shown.
MEASURED: Final = "data-lacewing"


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Elements whose text is not shown as part of the page.
UNREAD: Final = _words(
    "-comment audio canvas col colgroup datalist embed frameset head iframe input link map meta"
    " noembed noframes rp select source style svg template textarea title track video wbr"
)
STYLES: Final[dict[str, Style]] = {
    "b": "strong", "strong": "strong", "i": "em", "em": "em", "del": "del", "s": "del",
    "strike": "del", "sup": "sup", "sub": "sub",
}  # fmt: skip

_CLASSES: Final[dict[Role, frozenset[str]]] = {
    # Controls that tools add to headings, code and footnotes, and the names of icons.
    "clutter": _words(
        "headerlink hash-link mw-editsection viewcode-link copybtn copybutton copy-button"
        " copy-code-button footnote-backref footnote-back reversefootnote data-footnote-backref"
        " mw-cite-backlink backrefs mathjax_preview material-icons material-icons-outlined"
        " material-symbols-outlined material-symbols-rounded linenos linenodiv"
        " line-numbers-wrapper rouge-gutter mw-jump-link"
    ),
    "hidden": _words(
        "hidden d-none is-hidden sr-only visually-hidden visuallyhidden screen-reader-text"
        " screen-reader-only show-for-sr element-invisible a-offscreen md:hidden lg:hidden"
        " xl:hidden d-md-none d-lg-none printfooter"
    ),
    "math": _words(
        "katex katex-display mwe-math-element math arithmatex math-container mathjax"
        " mathjax_display mathjax_svg mathjax_svg_display mathjax_chtml mjxc-display latex"
    ),
    "code": _words(
        "highlighttable js-file-line-container syntaxhighlighter cm-content codemirror-code"
        " crayon-table w3-code"
    ),
    "signature": _words("sig-object"),
    "title": _words("admonition-title markdown-alert-title"),
    "lines": _words(
        "whitespace-pre whitespace-pre-line whitespace-pre-wrap whitespace-break-spaces pre-line"
        " pre-wrap text-pre-line text-pre-wrap"
    ),
}
_ANY_CLASS: Final = frozenset[str]().union(*_CLASSES.values())
_SHOWN_ON_WIDE_SCREENS: Final = re.compile(
    r"\b(?:sm|md|lg|xl|tablet|desktop)[:-](?:block|flex|grid|inline|table|contents)|not-sr-only"
)
_HIDING_STYLE: Final = re.compile(r";\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_WHITE_SPACE: Final = re.compile(
    r";\s*white-space(?:-collapse)?\s*:\s*(?:(pre|break-)|no|collapse)"
)
_PANEL: Final = re.compile(
    r"tabpanel|(?<![a-z])tabs?(?![a-z])|tab(?:bed|content|pane|item)|accordion|collaps|faq|answer"
    r"|spoiler|read-?more|toggle[-_]*content|expand|(?<![a-z])wow |animate"
)
_TABS: Final = re.compile(
    r"(?<![a-z])tab(?:s|bed|list|bar|nav)?(?![a-z])(?![-_]*(?:pane|content|block))"
)
# Streamed content whose place in the page was not found.
_STREAMED: Final = re.compile(r"S:[0-9a-f]+").fullmatch


# The roles of the classes that were met lately, since most come again. "" stands for none.
_RECENT: Final[dict[str, Role | Literal[""]]] = {}
_MOST_RECENT: Final = 4096


def role_of(classes: str | None) -> Role | None:
    if not classes:
        return None
    if (role := _RECENT.get(classes)) is None:
        if len(_RECENT) >= _MOST_RECENT:
            _RECENT.clear()
        role = _RECENT[classes] = _role_of(classes) or ""
    return role or None


def _role_of(classes: str) -> Role | None:
    if _ANY_CLASS.isdisjoint(names := classes.lower().split()):
        return "tabs" if "ab" in classes and _TABS.search(classes.lower()) else None
    role = next(role for role, known in _CLASSES.items() if not known.isdisjoint(names))
    return None if role == "hidden" and _SHOWN_ON_WIDE_SCREENS.search(classes) else role


def is_hidden(attributes: Attributes, role: Role | None) -> bool:
    """Whether a reader never sees the element. What a click or a scroll shows is not hidden."""
    measured = attributes.get(MEASURED) or ""
    if "shown" in measured or "hidden" in measured:
        return "hidden" in measured and not _is_panel(attributes)
    style = _style_of(attributes)
    is_styled = ("none" in style or "hidden" in style) and _HIDING_STYLE.search(";" + style)
    is_marked = role == "hidden" or "hidden" in attributes or is_styled
    return bool(is_marked) and not _is_panel(attributes)


def keeps_lines(attributes: Attributes, role: Role | None) -> bool | None:
    """Whether the newlines in an element's text are shown. None if that is up to its parent."""
    measured = attributes.get(MEASURED) or ""
    if "lines" in measured or "flows" in measured:
        return "lines" in measured
    style = _style_of(attributes)
    if "white-space" in style and (white_space := _WHITE_SPACE.search(";" + style)):
        return bool(white_space[1])
    return role == "lines" or None


def _style_of(attributes: Attributes) -> str:
    style = attributes.get("style")
    return style.lower() if style else ""


def _is_panel(attributes: Attributes) -> bool:
    names = " ".join(attributes.get(name) or "" for name in ("role", "class", "id"))
    return bool(
        attributes.get("hidden") == "until-found"
        or (attributes.get("role") == "region" and "aria-labelledby" in attributes)
        or _PANEL.search(names.lower())
        or _STREAMED(attributes.get("id") or "")
    )


def whole_number(written: str | None, default: int) -> int:
    """An attribute read as browsers read integers: "3", " 3" and "3px" are all 3."""
    match = re.match(r"\s*\+?([0-9]{1,9})", written) if written else None
    return int(match[1]) if match else default

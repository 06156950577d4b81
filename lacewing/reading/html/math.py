"""A formula as TeX, once, however many renderings of it the page holds."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$|(\\begin\{.*\})", re.S)
_COMMENT = re.compile(r"(?<!\\)%.*")
_WIKI_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}", re.S)
_TEMPLATES = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
}
_SOURCE = "[type^='math/tex' i]"
_MAX_DEPTH = 50


class Formula(NamedTuple):
    tex: str
    display: bool


def formula_of(element: LexborNode) -> Formula | None:
    """None if the element is no formula. Its TeX is empty if a later element gives it."""
    attributes = element.attributes
    if element.tag == "script":
        return _formula(element.text(), "display" in (attributes.get("type") or ""))
    if element.tag == "img":
        return _formula(attributes.get("alt") or "", False)
    classes = (attributes.get("class") or "").lower()
    source = next_node(element) if "mathjax" in classes else None
    if source and source.tag == "script" and source.css_matches(_SOURCE):
        return Formula("", False)
    display = "display" in classes or element.tag == "div" or attributes.get("display") == "true"
    if element.css_first("p, li, h1, h2, h3"):
        return None
    if mathml := element.css_first("math"):
        if element.text(deep=False).strip() and element.tag != "math":
            return None
        return _formula(_tex_of(mathml), display or mathml.attributes.get("display") == "block")
    if match := _DELIMITED.fullmatch(element.text().strip()):
        return _formula(match[match.lastindex or 0], display or match.lastindex in (2, 3, 5))
    return None


def _formula(tex: str, display: bool) -> Formula:
    # A comment runs to the end of its line, and the lines are about to be joined.
    tex = " ".join((_COMMENT.sub("", tex) if "\n" in tex else tex).split())
    wrapped = _WIKI_WRAPPER.fullmatch(tex)
    return Formula(wrapped[1].strip() if wrapped else tex, display)


def next_node(element: LexborNode) -> LexborNode | None:
    """The sibling that follows, past any white space."""
    following = element.next
    return following.next if following and following.is_empty_text_node else following


def _tex_of(mathml: LexborNode) -> str:
    if annotation := mathml.css_first("annotation[encoding*='tex' i]"):
        return annotation.text()
    return mathml.attributes.get("alttext") or _translate(mathml, 0)


def _translate(element: LexborNode, depth: int) -> str:
    tag = element.tag or ""
    if tag.startswith(("annotation", "-")):
        return ""
    children = list(element.iter())
    if not children or depth > _MAX_DEPTH:
        text = element.text().strip()
        return rf"\text{{{text}}}" if tag == "mtext" and text else text
    parts = [_translate(child, depth + 1) for child in children]
    template = _TEMPLATES.get(tag)
    if template and len(parts) == (3 if tag in ("msubsup", "munderover") else 2):
        return template.format(*parts)
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag == "mtr" else "").join(parts)

"""What to do at each element that is more than a box or a style."""

import re
from collections.abc import Callable
from typing import Final

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Attributes, Block, Node
from lacewing.reading.html.builder import Builder
from lacewing.reading.html.code import code_of, language_of, lines_from, title_of
from lacewing.reading.html.forms import carries_information, read_input, read_select, read_textarea
from lacewing.reading.html.images import picture_of
from lacewing.reading.html.math import formula_of
from lacewing.reading.html.roles import Role, is_hidden, role_of

# The whole text of a link that only offers a heading's address, or leads back from a footnote.
_ANCHOR_SIGNS: Final = frozenset(
    {"", "#", "¶", "§", "🔗", "\u200b", "↩", "↩\ufe0e", "⚓", "⚓\ufe0e"}
)
_ANCHOR_WORDS: Final = re.compile(
    r"perma(?:nent )?link|(?:direct )?link to |section titled", re.I
).match
_HAS_LINES: Final = re.compile(r"<(?:pre|div|br|p|li)\b")
_QUOTATION_MARKS: Final = "\"'“‘„«»「『"
_SIGNATURE_CONTROLS: Final = re.compile(r"\[source\]|¶")


def _link(builder: Builder, element: LexborNode, attributes: Attributes) -> bool:
    href = attributes.get("href")
    in_heading = builder.context.level
    if href and (href[0] == "#" or (in_heading and "#" in href)):
        text = element.text().strip()
        if text in _ANCHOR_SIGNS and not element.css_first("img, pre, math"):
            return False
        if in_heading and _ANCHOR_WORDS(text) and "".join(builder.inline.pieces).strip():
            return False
        if label := builder.footnotes.cited_by(attributes, text, builder.node):
            builder.inline.add(f"[{text.strip('[]')}]", "footnote", label)
            return False
        if href == "#" or (in_heading and href[0] == "#"):
            href = None
    url = builder.resolver[href] if href else ""
    return builder.open_inline(element, "a", attributes, "link" if url else None, url)


def _image(builder: Builder, element: LexborNode, attributes: Attributes) -> None:
    alt = attributes.get("alt")
    if alt and "emoji" in (attributes.get("class") or ""):
        builder.inline.pieces.append(alt)
    elif picture := picture_of(element, attributes, builder.resolver, builder.keep_embedded_images):
        builder.inline.add_picture(picture)


def _button(builder: Builder, element: LexborNode, attributes: Attributes) -> bool:
    """A button is a block of its own, unless it is a word in a sentence."""
    builder.controls.append((element, builder.node))
    if builder.inline.pieces and builder.box.tag == "p":
        return builder.open_inline(element, "button", attributes)
    # Blocks are judged by what their elements are called, and a button is taken for a control.
    if carries_information(builder, element, attributes):
        return builder.open_line()
    return builder.open_box("button", attributes)


def _ruby_text(builder: Builder, element: LexborNode, attributes: Attributes) -> None:
    if reading := element.text().strip():
        builder.inline.pieces.append(f"({reading})")


def _quotation(builder: Builder, element: LexborNode, attributes: Attributes) -> bool:
    """A browser adds the quotation marks, unless the page has its own and turns those off."""
    first = element.first_child
    text = first.text_content if first and first.next is None else None
    if not text or text.lstrip()[:1] in _QUOTATION_MARKS:
        return builder.open_inline(element, "q", attributes)
    builder.inline.pieces.append(f"“{text}”")
    return False


def _code_block(
    builder: Builder, element: LexborNode, attributes: Attributes, code: str = ""
) -> None:
    if not (code := code or code_of(element)):
        return
    if builder.context.level and "\n" not in code:
        builder.inline.pieces.append(" ")
        builder.inline.add(code, "code")
        return
    builder.end_block()
    language = language_of(element, builder.node)
    if builder.tables:
        builder.tables[-1].drop_gutter(builder.blocks, code)
    elif language and builder.blocks and _is_label(builder.blocks[-1], language):
        builder.blocks.pop()
    hidden = is_hidden(attributes, role_of(attributes.get("class")))
    node = Node("pre", attributes, builder.node, hidden)
    if not hidden and (title := title_of(element, attributes)):
        builder.add_label(title)
    builder.add_block("code", code, node, language)


def _is_label(block: Block, language: str) -> bool:
    """Whether a block is the badge that names a code block's language, as its fence will."""
    return block.node.tag == "div" and block.kind == "paragraph" and block.text.lower() == language


def _code(builder: Builder, element: LexborNode, attributes: Attributes) -> None:
    if not builder.inline.pieces and (lines := lines_from(element, attributes, builder.node)):
        builder.ahead |= dict.fromkeys([line.mem_id for line in lines[1:]])
        code = "\n".join(line.text().replace("\xa0", " ").rstrip() for line in lines)
        _code_block(builder, element, attributes, code.strip("\n"))
        return
    child = element.first_child
    while child and child.next is None:
        if text := child.text_content:
            builder.inline.add(text, "code")
            return
        child = child.first_child if child.tag == "span" else None
    markup = element.inner_html or ""
    if _HAS_LINES.search(markup):
        _code_block(builder, element, attributes)
    elif text := element.text_lexbor():
        link = element.css_first("a[href]") if markup.startswith("<a ") else None
        url = builder.resolver[link.attributes["href"] or ""] if link else ""
        opened = builder.inline.open("link", url) if url else None
        builder.inline.add(text, "code")
        if opened:
            builder.inline.close(opened)


def _take_formula(builder: Builder, element: LexborNode, attributes: Attributes) -> bool:
    formula = formula_of(element)
    if formula and formula.tex:
        if formula.display:
            builder.add_block("math", formula.tex, Node("math", attributes, builder.node))
        else:
            builder.inline.add(formula.tex, "math")
    return formula is not None


def _formula(builder: Builder, element: LexborNode, attributes: Attributes) -> None:
    """MathML, or a script that holds TeX."""
    if element.tag == "math" or (attributes.get("type") or "").lower().startswith("math/tex"):
        _take_formula(builder, element, attributes)


def _take_code(builder: Builder, element: LexborNode, attributes: Attributes) -> bool:
    _code_block(builder, element, attributes)
    return True


def _take_signature(builder: Builder, element: LexborNode, attributes: Attributes) -> bool:
    """A function's signature is code, however it is coloured."""
    if element.tag != "dt":
        return False
    builder.open_box("dt", attributes)
    builder.inline.add(_SIGNATURE_CONTROLS.sub("", element.text()), "code")
    builder.close()
    return True


def _take_title(builder: Builder, element: LexborNode, attributes: Attributes) -> bool:
    """The title of a note or warning, which would otherwise read as a stray word."""
    builder.open_box("p", attributes)
    builder.inline.add(element.text().rstrip("¶"), "strong")
    builder.close()
    return True


# Each returns whether the walk is to step into the element.
BY_TAG: Final[dict[str, Callable[[Builder, LexborNode, Attributes], bool | None]]] = {
    "a": _link,
    "br": lambda builder, element, attributes: builder.break_line(),
    "button": _button,
    "hr": lambda builder, element, attributes: builder.add_block("rule", "", builder.box),
    "img": _image,
    "amp-img": _image,
    "math": _formula,
    "q": _quotation,
    "rt": _ruby_text,
    "script": _formula,
    **dict.fromkeys(("code", "kbd", "samp", "tt"), _code),
    **dict.fromkeys(("pre", "xmp", "listing", "plaintext"), _code_block),
}
# Fields, which are read by their value.
STAND_INS: Final = {"input": read_input, "select": read_select, "textarea": read_textarea}
# Each returns whether it took the element. If not, the class meant something else.
BY_ROLE: Final[dict[Role | None, Callable[[Builder, LexborNode, Attributes], bool]]] = {
    "clutter": lambda builder, element, attributes: True,
    "code": _take_code,
    "math": _take_formula,
    "signature": _take_signature,
    "title": _take_title,
}

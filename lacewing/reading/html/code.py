"""Code as its author typed it, from under a highlighter's markup."""

import re
from itertools import islice, pairwise
from textwrap import dedent
from typing import Final

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Attributes, Node
from lacewing.reading.html.roles import MEASURED

_NOT_CODE_CLASSES: Final = frozenset({
    "linenos", "lineno", "linenodiv", "ln", "lnt", "line-number", "linenumber", "line-num",
    "line-numbers-rows", "blob-num", "hljs-ln-n", "crayon-nums", "gutter", "rouge-gutter",
    "copybtn", "copy-button", "viewcode-back",
})  # fmt: skip
_NOT_CODE_TAGS: Final = ("button", "svg", "style", "script")
_LINE_CLASSES: Final = frozenset({"line", "token-line", "code-line"})
_LINE_TAGS: Final = ("div", "p", "li", "tr", "pre")
_ROW_HOLDERS: Final = ("table", "tbody", "tr", "ol")
# All that may be more than a coloured word. Without any, an element's text is its code.
_STRUCTURE: Final = (
    ":not(span, code, pre), pre pre, code + code, [class*=line], [class*=ln], .gutter, .filename"
)
_TITLE: Final = "th, caption, figcaption, .filename, .code-title, .code-filename"
_ADDED: Final = re.compile(r"(?<![a-z])(?:add(?:ed|ition)?|ins(?:erted)?)(?![a-z])").search
_REMOVED: Final = re.compile(r"(?<![a-z])(?:removed?|del(?:eted|etion)?)(?![a-z])").search
_IS_LINE: Final = re.compile(r"(?<![a-z])(?:line|block)(?![a-z])").search
_HOLDS_CODE: Final = re.compile(r"(?<!in)(?<!inline-)code|highlight|terminal|snippet").search
# Put around each element that is a line, until it is known whether newlines are there already.
_OPEN, _CLOSE = "\x02", "\x03"
_INDENT, _OUTDENT = "\x04", "\x05"
_DEEPEST: Final = 20
_EMPTY_LINE: Final = re.compile(f"{_OPEN}{_CLOSE}(?!\n)")
_CLOSE_AT_NEWLINE: Final = re.compile(f"{_CLOSE}\n(?:[ \t]+(?={_OPEN}))?")
_EDGE: Final = f"[{_OPEN}{_CLOSE}]"
_EDGES_IN_MID_LINE: Final = re.compile(f"{_EDGE}(?<=[^\n{_OPEN}{_CLOSE}]{_EDGE})")
_LANGUAGE: Final = re.compile(
    r" (?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|sourceCode |src-)([\w+#-]+)"
)
_LANGUAGE_NAME: Final = re.compile(r"[\w+#-]{1,30}").fullmatch
_NO_LANGUAGE: Final = frozenset(
    {"default", "none", "plain", "plaintext", "text", "auto", "undefined"}
)
# Only these are believed of a bare class or of `lang`, which mostly mean something else.
_WELL_KNOWN: Final = frozenset({
    "bash", "c", "cpp", "csharp", "css", "diff", "go", "html", "java", "javascript", "js", "json",
    "kotlin", "perl", "php", "python", "ruby", "rust", "scala", "sh", "shell", "sql", "swift",
    "toml", "typescript", "xml", "yaml",
})  # fmt: skip
_NEIGHBOURS_ASKED: Final = 3


def code_of(element: LexborNode) -> str:
    code = _laid_out(element.clone()) if element.css_first(_STRUCTURE) else element.text()
    code = code.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
    first_line = code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1
    return code[first_line:].rstrip()


def _laid_out(copy: LexborNode) -> str:
    """The text of a copy that may be changed, with a newline wherever a browser starts a line."""
    for title in copy.css(_TITLE):
        if _is_title(title, copy):
            title.decompose(recursive=False)
    lines = []
    for element in {found.mem_id: found for found in copy.css(_STRUCTURE)}.values():
        tag, classes = element.tag, (element.attributes.get("class") or "").split()
        if tag in _ROW_HOLDERS:
            for child in element.iter(include_text=True):
                if child.is_empty_text_node:
                    child.decompose()
        if element.mem_id == copy.mem_id:
            continue
        if tag in _NOT_CODE_TAGS or not _NOT_CODE_CLASSES.isdisjoint(classes):
            element.decompose(recursive=False)
        elif tag == "ul":
            element.insert_before(_INDENT)
            element.insert_after(_OUTDENT)
        elif tag == "br":
            element.insert_before("\n")
        elif tag in _LINE_TAGS or not _LINE_CLASSES.isdisjoint(classes) or _follows_code(element):
            element.insert_before(_OPEN)
            element.insert_after(_CLOSE)
            lines.append((element, classes))
    _mark_changes(lines)
    text = copy.text()
    if _OPEN not in text and _INDENT not in text:
        return text
    text = _EMPTY_LINE.sub(f"{_OPEN}\n{_CLOSE}", text)
    text = _EDGES_IN_MID_LINE.sub("\n", _CLOSE_AT_NEWLINE.sub("\n", text))
    text = text.replace(_OPEN, "").replace(_CLOSE, "")
    return _indented(text) if _INDENT in text else text


def _indented(text: str) -> str:
    """A viewer of JSON nests lists, and leaves the indenting to its style sheet."""
    lines, depth = [], 0
    for line in text.split("\n"):
        words = line.lstrip(_INDENT + _OUTDENT)
        lead = line[: len(line) - len(words)]
        own = depth + lead.count(_INDENT) - lead.count(_OUTDENT)
        depth += line.count(_INDENT) - line.count(_OUTDENT)
        if words or not lead:
            lines.append(
                "  " * min(own, _DEEPEST) + words.replace(_INDENT, "").replace(_OUTDENT, "")
            )
    return dedent("\n".join(lines))


def _follows_code(element: LexborNode) -> bool:
    """Whether it is one of several <code> elements with nothing between them."""
    before = element.prev
    if before and before.text_content == _CLOSE:
        before = before.prev
    return element.tag == "code" and before is not None and before.tag == "code"


def _mark_changes(lines: list[tuple[LexborNode, list[str]]]) -> None:
    """Write the signs of a diff, where only a style sheet draws them."""
    signs = [_sign(" ".join(classes)) if len(classes) > 1 else " " for _, classes in lines]
    changed = [(line, sign) for (line, _), sign in zip(lines, signs, strict=True) if sign != " "]
    if all(line.text().lstrip().startswith(sign) for line, sign in changed):
        return
    holders = {line.parent.mem_id for line, _ in changed if line.parent}
    for (line, _), sign in zip(lines, signs, strict=True):
        if line.parent and line.parent.mem_id in holders and line.text().strip():
            first = next(node for node in line.traverse(include_text=True) if node.text_content)
            if first.text_content == _OPEN:
                first.insert_after(sign)
            else:
                first.insert_before(sign)


def _sign(classes: str) -> str:
    return "+" if _ADDED(classes) else "-" if _REMOVED(classes) else " "


def _is_title(found: LexborNode, block: LexborNode) -> bool:
    """A highlighter may give the same class to a word of the code."""
    if found.mem_id == block.mem_id or found.css_first("pre, code"):
        return False
    return found.tag != "span" or bool(found.next and found.next.tag in ("code", "pre"))


def title_of(element: LexborNode, attributes: Attributes) -> str:
    """The name of the file, where it is inside the code's own element."""
    title = attributes.get("data-filename") or attributes.get("data-title")
    if not title and (found := element.css_first(_TITLE)) and _is_title(found, element):
        title = found.text()
    return " ".join((title or "").split())


def lines_from(first: LexborNode, attributes: Attributes, around: Node) -> list[LexborNode]:
    """This <code> element and those that follow it, if each is set as a line."""
    if not (node := first.next) or not (node.tag == "code" or node.is_empty_text_node):
        return []
    before = first.prev
    if before and before.is_empty_text_node:
        before = before.prev
    if before and before.tag == "code":
        return []
    own = " ".join(attributes.get(name) or "" for name in ("class", "style"))
    is_line = "box" in (attributes.get(MEASURED) or "") or _IS_LINE(own.replace("inline-block", ""))
    if not (is_line or _HOLDS_CODE((around.attributes.get("class") or "").lower())):
        return []
    lines = [first]
    while node and (node.tag == "code" or node.is_empty_text_node):
        if node.tag == "code":
            lines.append(node)
        node = node.next
    is_in_sentence = node is not None and node.is_text_node
    return lines if len(lines) > 1 and not is_in_sentence else []


def is_gutter(numbers: str, code: str) -> bool:
    """Whether one code block only numbers the lines of the next."""
    words = numbers.split()
    if not all(word.isascii() and word.isdigit() and len(word) < 9 for word in words):
        return False
    counts_up = all(int(b) == int(a) + 1 for a, b in pairwise(words))
    return counts_up and abs(len(words) - code.count("\n") - 1) <= 2


def language_of(element: LexborNode, around: Node) -> str:
    """The language named on the code element, on the one inside it, or on a close wrapper."""
    first_children = islice(element.iter(), _NEIGHBOURS_ASKED)
    candidates = [child.attributes for child in first_children if child.tag == "code"]
    candidates.append(element.attributes)
    own_names = " ".join(f"{each.get('class')} {each.get('lang')}" for each in candidates)
    candidates += [node.attributes for node in islice(around.lineage(), _NEIGHBOURS_ASKED)]
    for attributes in candidates:
        name = attributes.get("data-language") or attributes.get("data-lang")
        if not name and (match := _LANGUAGE.search(f" {attributes.get('class')}")):
            name = match[1]
        if name and _LANGUAGE_NAME(name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return next((word for word in own_names.lower().split() if word in _WELL_KNOWN), "")

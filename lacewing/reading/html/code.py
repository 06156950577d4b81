"""Code as its author typed it, from under a highlighter's markup."""

import re
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from lacewing.reading.blocks import Node

_NOT_CODE_CLASSES = frozenset({
    "linenos", "lineno", "linenodiv", "ln", "lnt", "line-number", "linenumber", "line-num",
    "line-numbers-rows", "blob-num", "hljs-ln-n", "crayon-nums", "gutter", "rouge-gutter",
    "copybtn", "copy-button", "viewcode-back",
})  # fmt: skip
_NOT_CODE_TAGS = ("button", "svg", "style", "script")
_LINE_CLASSES = frozenset({"line", "token-line", "code-line"})
_LINE_TAGS = ("div", "p", "li", "tr", "pre")
_ROW_HOLDERS = ("table", "tbody", "tr", "ol")
# All that may be more than a coloured word. Without any, an element's text is its code.
_STRUCTURE = ":not(span, code, pre), pre pre, [class*=line], [class*=ln], .gutter"
# Put around each element that is a line, until it is known whether newlines are there already.
_OPEN, _CLOSE = "\x02", "\x03"
_EMPTY_LINE = re.compile(f"{_OPEN}{_CLOSE}(?!\n)")
_CLOSE_AT_NEWLINE = re.compile(f"{_CLOSE}\n(?:[ \t]+(?={_OPEN}))?")
_EDGE = f"[{_OPEN}{_CLOSE}]"
_EDGES_IN_MID_LINE = re.compile(f"{_EDGE}(?<=[^\n{_OPEN}{_CLOSE}]{_EDGE})")
_LANGUAGE = re.compile(
    r" (?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|sourceCode |src-)([\w+#-]+)"
)
_LANGUAGE_NAME = re.compile(r"[\w+#-]{1,30}").fullmatch
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "auto", "undefined"})
# Only these are believed of a bare class or of `lang`, which mostly mean something else.
_WELL_KNOWN = frozenset({
    "bash", "c", "cpp", "csharp", "css", "diff", "go", "html", "java", "javascript", "js", "json",
    "kotlin", "perl", "php", "python", "ruby", "rust", "scala", "sh", "shell", "sql", "swift",
    "toml", "typescript", "xml", "yaml",
})  # fmt: skip
_NEIGHBOURS_ASKED = 3


def code_of(element: LexborNode) -> str:
    code = _laid_out(element.clone()) if element.css_first(_STRUCTURE) else element.text()
    code = code.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")
    first_line = code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1
    return code[first_line:].rstrip()


def _laid_out(copy: LexborNode) -> str:
    """The text of a copy that may be changed, with a newline wherever a browser starts a line."""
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
        elif tag == "br":
            element.insert_before("\n")
        elif tag in _LINE_TAGS or not _LINE_CLASSES.isdisjoint(classes):
            element.insert_before(_OPEN)
            element.insert_after(_CLOSE)
    text = copy.text()
    if _OPEN not in text:
        return text
    text = _EMPTY_LINE.sub(f"{_OPEN}\n{_CLOSE}", text)
    text = _EDGES_IN_MID_LINE.sub("\n", _CLOSE_AT_NEWLINE.sub("\n", text))
    return text.replace(_OPEN, "").replace(_CLOSE, "")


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
    candidates += (node.attributes for node in islice(around.lineage(), _NEIGHBOURS_ASKED))
    for attributes in candidates:
        name = attributes.get("data-language") or attributes.get("data-lang")
        if not name and (match := _LANGUAGE.search(f" {attributes.get('class')}")):
            name = match[1]
        if name and _LANGUAGE_NAME(name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return next((word for word in own_names.lower().split() if word in _WELL_KNOWN), "")

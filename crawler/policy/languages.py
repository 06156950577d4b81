"""Language tags, in pages and in URLs."""

import re
from collections.abc import Iterable

from crawler.policy.keys import split_url

# ISO 639-1, less the rare languages whose codes are commoner as names of other folders.
_CODES = (
    "af|ar|az|be|bg|bn|bs|ca|cs|cy|da|de|el|en|eo|es|et|eu|fa|fi|fr|ga|gl|gu|he|hi|hr|hu|hy|id|is"
    "|it|ja|ka|kk|km|kn|ko|lt|lv|mk|ml|mn|mr|ms|mt|nb|ne|nl|nn|no|pa|pl|pt|ro|ru|si|sk|sl|sq|sr"
    "|sv|sw|ta|te|th|tl|tr|uk|ur|uz|vi|zh"
)
_FOLDER = re.compile(rf"/((?:{_CODES})(?:[-_](?:[a-z]{{2}}|han[st]|latn|419))?)(?=/|$)", re.I)


def language_folder(url: str) -> str | None:
    """The first folder that is named like a language, such as `de` or `pt-br`, as it is spelled."""
    found = _FOLDER.search(split_url(url).path)
    return found[1] if found else None


def normal_tag(tag: str) -> str:
    return tag.lower().replace("_", "-")


def is_among(tag: str, languages: Iterable[str]) -> bool:
    """`pt` agrees with `pt-BR` either way round, but `pt-PT` does not."""
    own = normal_tag(tag) + "-"
    others = (normal_tag(language) + "-" for language in languages)
    return any(own.startswith(other) or other.startswith(own) for other in others)

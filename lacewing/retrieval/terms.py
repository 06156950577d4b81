"""Text and queries as the terms that SQLite's FTS5 is given."""

import re
import unicodedata
from itertools import pairwise

# Marks count as letters, or the words of Indic scripts would fall apart.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"

# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces, and Korean joins its particles on.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U0003134f]+)"
)
_HUMPED = re.compile(r"[a-z][A-Z]").search
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CAPITALS = re.compile(r"[A-Z][A-Za-z0-9]*")
_MOST_WORDS = 48
_LONGEST_QUERY = 2000
# A manual seldom says "I" or "why", so BM25 alone would take such words for telling ones.
_ASKING = frozenset(
    re.findall(
        r"\w+",
        """a am an and any are as at be been but by can could did didn do does doesn don for from
        had has have how i if in into is isn it its m me my of on or our s should so t than that
        the their them then there these they this to up us was wasn we were what when where whether
        which who why will with would you your""",
    )
)


def is_in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def is_unspaced(text: str) -> bool:
    return bool(_UNSPACED.fullmatch(text))


def indexed(text: str) -> str:
    """Scripts without spaces become overlapping pairs of characters, and then the last alone."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text)
    return _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} {run[0][-1]} ", text)


def parts_of_names(text: str) -> str:
    """The words inside names such as `ListView`."""
    names = dict.fromkeys(filter(_HUMPED, _CAPITALS.findall(text)))
    return _HUMP.sub(" ", " ".join(names))


def with_names_split(title: str) -> str:
    return indexed(_HUMP.sub(" ", title) + " " + title if _HUMPED(title) else title)


def query_terms(query: str) -> tuple[list[str], list[tuple[str, str]]]:
    """The query's words, and its pairs of neighbouring words, each quoted for FTS5."""
    text = _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFKC", query[:_LONGEST_QUERY]))
    words: list[str] = []
    names: list[str] = []
    for written in text.lower().split():
        parts = "".join(c if is_in_word(c) else " " for c in written).split()
        if is_unspaced(written):
            parts = _pairs(written) or parts
        if len(parts) > 1 and not _ASKING.issuperset(parts[1:]):
            names.append(" ".join(parts[:_MOST_WORDS]))
        words += parts
    words = words[:_MOST_WORDS]
    telling = [word for word in words if word not in _ASKING] or words
    pairs = [(f'"{a}"', f'"{b}"') for a, b in pairwise(words) if a in telling and b in telling]
    # A lone character of an unspaced script is the start of the pairs that it is in.
    quoted = [f'"{w}"' + "*" * bool(len(w) == 1 and _UNSPACED.match(w)) for w in telling]
    # A name such as max_wal_size is a word of its own, beside its parts.
    quoted += [f'"{name}"' for name in names[:_MOST_WORDS]]
    return [*dict.fromkeys(quoted)], [*dict.fromkeys(pairs)]


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]

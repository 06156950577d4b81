"""What two pages share if one is a copy of the other: mainly their text and pictures."""

import re
from hashlib import blake2b
from typing import Final

from lacewing.reading.blocks import Block, Picture
from lacewing.reading.content.notices import is_notice

# With less text than this, a page is there for its pictures, a video or a link.
_LONGEST_CAPTION: Final = 200
_MOST_BLOCKS_ABOVE: Final = 6
_VERSION_LABEL: Final = re.compile(r"(?:\w{1,15}: |v)(?:\d+\.[\dx][\w.-]{0,20}|Next)").fullmatch
_NAMES_A_VERSION: Final = re.compile(
    r"\b(?:[vw]er[sz][ij]|vers[ãõ]|v\d|release|верси)|バージョン|버전|版本", re.IGNORECASE
).search


def text_hash(main: list[Block], title: str | None) -> str:
    blocks = _without_version_notices(main)
    text = "\n".join([block.text for block in blocks])
    pictures = [
        picture.url if len(text) < _LONGEST_CAPTION else _as_written(picture)
        for block in blocks
        for picture in block.pictures
    ]
    labels = [title or "", *_link_names(blocks)] if len(text) < _LONGEST_CAPTION else []
    content = "\n".join([text, *pictures, *labels]).encode(errors="replace")
    return blake2b(content, digest_size=10).hexdigest()


def _without_version_notices(blocks: list[Block]) -> list[Block]:
    """A manual's page is a copy in each old version, whatever is said above its headline."""
    for at, block in enumerate(blocks[:_MOST_BLOCKS_ABOVE]):
        if block.level == 1 and any(_NAMES_A_VERSION(one.text) for one in blocks[:at]):
            above = [one for one in blocks[:at] if not (_VERSION_LABEL(one.text) or is_notice(one))]
            return above + blocks[at:]
    return blocks


def _as_written(picture: Picture) -> str:
    """The same in any folder. The name is for a picture whose `src` is only a placeholder."""
    return f"{picture.attributes.get('src')} {picture.url.rpartition('/')[2]}"


def _link_names(blocks: list[Block]) -> list[str]:
    """The same in any folder. A link to a heading names the page itself, so it is left out."""
    return [
        target.rstrip("/").rpartition("/")[2]
        for block in blocks
        for style, _, _, target in block.marks
        if style == "link" and "#" not in target
    ]

"""What a user means by `URL|FILE|-`."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from lacewing.options.scrape import MAX_FILE_BYTES, check_file_size
from lacewing.problems import invalid
from lacewing.spelling import nearest

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_ADDRESS = re.compile(r"localhost|[\d.]{7,}|\[.+\]|.+:\d+", re.IGNORECASE)
# Each is a top-level domain too.
_FILE_ENDINGS = (".md", ".py", ".sh", ".zip")


def is_url(target: str) -> bool:
    """False for whatever may be a file's name, so that a slip of the finger fetches nothing."""
    if _SCHEME.match(target):
        return True
    host = re.split(r"[/?#]", target.strip())[0]
    if target == "-" or not host or os.path.lexists(target) or os.path.lexists(host):
        return False
    if _ADDRESS.fullmatch(host):
        return True
    if host == target and host.lower().endswith(_FILE_ENDINGS):
        return False
    from tldextract import TLDExtract

    name = TLDExtract(cache_dir=None, suffix_list_urls=())(host)
    return bool(name.domain and name.suffix)


def read_input(name: str, hint: str) -> bytes:
    """The bytes of a file, or of stdin for `-`. `hint` is for a file that does not exist."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise invalid(f"There is no file {name!r}.", _nearest_file(Path(name)) + hint) from None
    except OSError as error:
        raise invalid(f"{name!r} cannot be read: {error.strerror}.", "Name a file.") from None
    check_file_size(len(data), repr(name))
    return data


def _nearest_file(path: Path) -> str:
    meant = nearest(path.name, [other.name for other in path.parent.glob("*")])
    return f"Did you mean {path.parent / meant}? " if meant else ""


def resource_asked_for(words: list[str]) -> dict[str, Any]:
    """From RESOURCE PARAM=VALUE..."""
    resource, *pairs = words
    if odd := [pair for pair in pairs if "=" not in pair]:
        raise invalid(f"{odd[0]!r} is not PARAM=VALUE.")
    return {"resource": resource, "params": dict(pair.split("=", 1) for pair in pairs)}

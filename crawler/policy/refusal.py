"""Why a URL is left out of a crawl."""

from dataclasses import dataclass
from typing import Literal

Reason = Literal[
    "scope",
    "glob",
    "document",
    "file_type",
    "trap",
    "robots",
    "depth",
    "duplicate",
    "login",
    "logout",
    "destructive",
    "noindex",
    "nofollow",
    "language",
    "frames",
    "dropped",
]


@dataclass(frozen=True)
class Refusal:
    """`detail` gives the cause, and the option that would change it where there is one."""

    reason: Reason
    detail: str


class LeftOut(Exception):
    """The fetch led somewhere that the crawl does not go, or to a file of that `content_type`."""

    def __init__(self, refusal: Refusal, content_type: str = "") -> None:
        self.refusal = refusal
        self.content_type = content_type

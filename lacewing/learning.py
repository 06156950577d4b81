"""What `/v1/learn` and `lacewing learn` return."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class LearnedPage:
    url: str | None
    # What the schema gives on this page.
    extracted: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class LearnedSchema:
    extract_schema: dict[str, Any]
    # In the order given.
    pages: list[LearnedPage]
    # Each field that was not learnt, or that does not come out as it was given.
    warnings: list[str] = field(default_factory=list)
    credits: int = 0

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

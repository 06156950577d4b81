"""The data that is extracted from one page."""

import time
from dataclasses import dataclass
from typing import Any, Self

import orjson


@dataclass(frozen=True, kw_only=True)
class Extracted:
    """One page's data: JSON values by resource, valid against each one's schema."""

    url: str
    data: dict[str, Any]
    next_url: str | None = None
    total_pages: int | None = None
    total_items: int | None = None


@dataclass(frozen=True, kw_only=True)
class Record(Extracted):
    """A page as it is cached and sent. Each resource stays serialised from here on."""

    data: dict[str, bytes]
    extracted_at: float

    @classmethod
    def of(cls, extracted: Extracted) -> Self:
        data = {name: orjson.dumps(value) for name, value in extracted.data.items()}
        fields: dict[str, Any] = {**vars(extracted), "data": data}
        return cls(**fields, extracted_at=time.time())

    def encode(self) -> bytes:
        """A line about the page, then a line for each resource."""
        head = orjson.dumps(vars(self) | {"data": list(self.data)})
        return b"\n".join([head, *self.data.values()])

    @classmethod
    def decode(cls, encoded: bytes) -> Self:
        head, *lines = encoded.split(b"\n")
        fields = orjson.loads(head)
        return cls(**fields | {"data": dict(zip(fields["data"], lines, strict=True))})

"""What a search over a job's pages answers."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Passage:
    """A chunk that matches. Scores compare only within one answer."""

    url: str
    title: str | None
    headings: list[str]
    text: str
    score: float
    # Where the query's words stand in `text`: each start and end, in characters.
    highlights: list[list[int]] = field(default_factory=list)


@dataclass(frozen=True)
class Passages:
    """Best first. `warnings` says if pages are not indexed yet, or a model did not answer."""

    results: list[Passage]
    warnings: list[str] = field(default_factory=list)

"""What a crawl or batch came to, and why: in words for stderr, and as JSON."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from crawler.crawling.frontier import Line
from lacewing.problems import Problem
from lacewing.results import ResultLine
from lacewing.tally import Tally
from lacewing.times import iso_time

_EXAMPLES = 3
_WHY_STOPPED = {
    "limit": "Stopped at the limit, with {:,} more found; `limit` 0 takes them all.",
    "max_duration": "Stopped at `max_duration`, with {:,} more found.",
}


@dataclass
class Summary:
    tally: Tally = field(default_factory=Tally)
    stop_reason: str | None = None
    warnings: list[str] = field(default_factory=list)
    duration_seconds: float = 0.0
    ending: str = ""
    # The crawl ended while its site was down.
    is_site_down: bool = False
    # How many pages failed that an earlier run had read.
    stale: int = 0
    _failure_counts: Counter[str] = field(default_factory=Counter)
    _failures: dict[str, list[tuple[str, Problem]]] = field(default_factory=dict)
    _first_skips: dict[str, dict[str, Any]] = field(default_factory=dict)

    def note(self, lines: Iterable[Line], skips: Iterable[dict[str, Any]]) -> None:
        for line in lines:
            if line.state == "failed":
                self.stale += "last_good" in line.memo
                code = line.body.error["code"]
                self._failure_counts[code] += 1
                if len(examples := self._failures.setdefault(code, [])) < _EXAMPLES:
                    examples.append((_place(line.body), Problem.from_dict(line.body.error)))
        for skip in skips:
            self._first_skips.setdefault(skip["reason"], skip)

    def to_dict(self) -> dict[str, Any]:
        return {
            "completed": self.tally.completed,
            "failed": self.tally.failed,
            "remaining": self.tally.remaining,
            "skipped": dict(self.tally.skipped),
            "changes": dict(self.tally.changes),
            "stop_reason": self.stop_reason,
            "warnings": self.warnings,
            "duration_seconds": round(self.duration_seconds, 3),
            "finished_at": iso_time(),
        }

    def explain(self) -> str:
        tally = self.tally
        pages = "1 page" if tally.completed == 1 else f"{tally.completed:,} pages"
        lines = [f"{pages} read in {self.duration_seconds:.1f} s, {tally.failed:,} failed."]
        if tally.changes:
            changes = (f"{count:,} {change}" for change, count in sorted(tally.changes.items()))
            lines.append(f"Since the last run: {', '.join(changes)}.")
        if self.stale:
            lines.append(f"{self.stale:,} that failed keep their earlier content.")
        for code, count in self._failure_counts.most_common():
            examples = self._failures[code]
            lines.append(f"{count:,} failed with {code}{', such as' * (count > _EXAMPLES)}:")
            lines += [f"  {place}: {problem.detail}" for place, problem in examples]
            lines.append(f"  hint: {examples[0][1].hint}")
        for reason, count in tally.skipped.most_common():
            skip = self._first_skips[reason]
            lines.append(f"{count:,} skipped for {reason}{', such as' * (count > 1)}:")
            lines.append(f"  {skip['url'][:200]}: {skip['detail']}")
        if self.stop_reason in _WHY_STOPPED:
            lines.append(_WHY_STOPPED[self.stop_reason].format(tally.remaining))
        lines += [f"warning: {warning}" for warning in self.warnings]
        return "\n".join(filter(None, [*lines, self.ending]))


def _place(failed: ResultLine) -> str:
    source = f" (linked from {failed.citation['url'][:200]})" if failed.citation else ""
    return f"{failed.url[:200]}{source}"

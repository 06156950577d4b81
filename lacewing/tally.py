"""The counts of a crawl or batch, and what they mean."""

from collections import Counter
from dataclasses import dataclass, field

from lacewing.results import ResultLine

# Fewer repeats than this are ordinary: `/` and `/index.html`, or a printable copy.
_MANY_DUPLICATES = 2

_WHY_SKIPPED = {
    "robots": "disallowed by robots.txt",
    "scope": "outside the scope (see `whole_site` and `include_subdomains`)",
    "glob": "ruled out by `include_paths` or `exclude_paths`",
    "depth": "deeper than `max_depth`",
    "document": "documents (see `include_documents`)",
    "file_type": "files that cannot be read",
    "trap": "part of an endless series",
    "login": "behind a login (see `session`)",
    "logout": "links that would log the session out",
    "destructive": "links that may delete or change something (see `include_destructive`)",
    "noindex": "marked `noindex` (see `include_noindex`)",
    "nofollow": "linked from a page marked `nofollow` (see `include_noindex`)",
    "language": "in other languages (see `languages`)",
    "frames": "pages with nothing but frames",
    "sitemap": "sitemaps that could not be read whole",
    "dropped": "dropped by a Scrapy component",
    "duplicate": "redirects to that same page",
}
# The rules that cut a branch by their own judgement, or on the site's word.
_CUTS = {
    "trap": "were taken for part of an endless series, so pages behind them may be missing."
    " To read on, start a crawl from one of them.",
    "noindex": "were left out because the site marks them so. `include_noindex` reads them.",
    "nofollow": "were not followed from pages that the site marks so."
    " `include_noindex` follows them.",
    "destructive": "were not fetched because they may delete or change something."
    " `include_destructive` fetches them.",
}
# Any other reason for a job's end is the one with which a Scrapy component closed its spider.
_OWN_STOP_REASONS = ("exhausted", "limit", "max_duration", "credits", "cancelled", "error")


def most_unreported(limit: float) -> float:
    """Pages that give no line do not use up `limit`, so an endless supply needs its own bound."""
    return max(1000, 30 * limit)


def closing_reason(reason: str) -> str:
    """A spider's reason for closing must not pass for one of ours, which decide the status."""
    return f"closespider_{reason}" if reason in _OWN_STOP_REASONS else reason


def closing_warnings(stop_reason: str | None) -> list[str]:
    if not stop_reason or stop_reason in _OWN_STOP_REASONS:
        return []
    return [f"spider-closed: the spider was closed ({stop_reason}) before it had finished."]


@dataclass
class Tally:
    completed: int = 0
    failed: int = 0
    removed: int = 0
    # Found, but not yet reached.
    remaining: int = 0
    duplicates: int = 0
    # Fetched, and then left out.
    unreported: int = 0
    credits: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    changes: Counter[str] = field(default_factory=Counter)
    # URLs found, by kind of file; and the pages among them, by depth.
    kinds: Counter[str] = field(default_factory=Counter)
    depths: Counter[str] = field(default_factory=Counter)

    @property
    def lines(self) -> int:
        return self.completed + self.failed + self.removed

    def count_line(self, state: str, line: ResultLine) -> None:
        setattr(self, state, getattr(self, state) + 1)
        self.credits += line.credits or 0
        if change := line.change:
            self.changes[change] += 1

    def duplicate_warnings(self) -> list[str]:
        if self.duplicates < max(_MANY_DUPLICATES, self.completed / 5):
            return []
        return [
            f"identical-content: {self.duplicates} of {self.completed} pages repeat another"
            " page. The site may keep copies, answer every URL with one"
            " interstitial, or build its pages with scripts."
        ]

    def crawl_warnings(self, stop_reason: str | None) -> list[str]:
        ended_at_once = stop_reason == "exhausted" and self.lines == 1
        warnings = self.duplicate_warnings() + ([self._why_one_page()] if ended_at_once else [])
        if (logins := self.skipped["login"]) > self.completed and not ended_at_once:
            warnings.append(
                f"login-required: {logins} URLs asked for a login, more than could be read."
                " To read them, crawl with a `session`."
            )
        warnings += [
            f"{reason}: {count:,} URLs {consequence}"
            for reason, consequence in _CUTS.items()
            if (count := self.skipped[reason])
        ]
        if stop_reason == "limit" and self.unreported >= most_unreported(self.lines):
            warnings.append(
                f"mostly-skipped: {self.unreported:,} pages were fetched and left out, which ended"
                " the crawl early. Narrow its scope, or raise `limit`."
            )
        if self.skipped["language"] and not self.completed:
            warnings.append("no-pages: no page that was found declares one of `languages`.")
        if documents := self.skipped["document"]:
            subject = "1 document was" if documents == 1 else f"{documents:,} documents were"
            warnings.append(
                f"documents-skipped: {subject} passed over. To read PDFs, Office files and the"
                " like, crawl with `include_documents`."
            )
        if partial := self.skipped["sitemap"]:
            warnings.append(
                f"partial-sitemap: {partial} sitemaps could not be read whole, so pages may be"
                " missing. The skipped URLs say why."
            )
        return warnings

    def _why_one_page(self) -> str:
        if not self.completed:
            return "one-page: the first page failed, so there were no links to follow."
        if not self.skipped:
            return (
                "one-page: the first page links to no other, and no sitemap lists any."
                " If scripts add its links, use mode=dynamic."
            )
        reasons = "; ".join(
            f"{count} {_WHY_SKIPPED.get(reason, reason)}"
            for reason, count in self.skipped.most_common()
        )
        return f"one-page: every URL that was found was left out: {reasons}."

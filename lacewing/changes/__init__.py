"""Whether a page has changed in a way that matters, and how. Nothing here does any I/O.

`snapshots` turns a reading into the lines that are watched. `comparing` pairs two snapshots' lines
(`edits`), and drops the edits that come of how they were read (`selection`, `upgrades`) or that are
`noise`. Its evidence is what moves between fetches (`motion`), and the time of each (`clocks`).
"""

from lacewing.changes.comparing import Change, Judgement, compare, judge
from lacewing.changes.snapshots import Snapshot, page_snapshot

__all__ = ["Change", "Judgement", "Snapshot", "compare", "judge", "page_snapshot"]

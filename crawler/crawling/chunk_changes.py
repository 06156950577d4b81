"""What a store of a site's chunks must add and delete after a refresh."""

from typing import Any

from lacewing.results import ResultLine

CHUNK_CHANGE_FIELDS = frozenset({"added_chunk_ids", "deleted_chunk_ids"})


def with_chunk_changes(
    old: ResultLine | None, new: ResultLine, change: dict[str, Any]
) -> dict[str, Any]:
    """`change`, with the ids that differ. An unchanged page always has the chunks that it had."""
    if new.chunks is None:
        return change
    before, after = _ids(old), _ids(new)
    if change["change"] == "unchanged":
        if before == after:
            return change
        # The text differs only by what the comparison ignores.
        if old and old.chunks and old.content_hash != new.content_hash:
            return change | {"chunks": old.chunks}
        change = {"change": "modified"}
    return change | {
        "added_chunk_ids": [name for name in after if name not in before],
        "deleted_chunk_ids": [name for name in before if name not in after],
    }


def removal_of(old: ResultLine | None) -> dict[str, Any]:
    ids = list(_ids(old))
    return {"change": "removed"} | ({"deleted_chunk_ids": ids} if ids else {})


def _ids(line: ResultLine | None) -> dict[str, None]:
    return dict.fromkeys(chunk["id"] for chunk in (line.chunks if line else None) or [])

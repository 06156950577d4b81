"""`dataclasses.replace`, for the records that every page copies."""

from typing import TypeVar

Record = TypeVar("Record")


def updated(record: Record, **changes: object) -> Record:
    """A tenth of the cost, since it calls no `__init__`. So it checks no name either."""
    copy = object.__new__(type(record))
    vars(copy).update(vars(record), **changes)
    return copy

"""What a body is, and how each kind becomes HTML for the one reader."""

from lacewing.reading.formats.body import Body, decode
from lacewing.reading.formats.opening import is_heavy, open_body

__all__ = ["Body", "decode", "is_heavy", "open_body"]

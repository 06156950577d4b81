"""Tells a page from what a site sends in place of one: a wall, a login form, an error, a shell."""

from lacewing.reading.refusals.shells import ScriptShell, is_placeholder
from lacewing.reading.refusals.verdict import check_page

__all__ = ["ScriptShell", "check_page", "is_placeholder"]

"""Collapses white space, as a browser does."""


def collapsed(text: str) -> str:
    """The text on one line, with one space between its words."""
    text = text.strip()
    # No white space is printable but the space, and most short texts need no collapsing.
    return text if text.isprintable() and "  " not in text else " ".join(text.split())

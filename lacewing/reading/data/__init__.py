"""Data from a page with no selectors given: its product, and its repeated records."""

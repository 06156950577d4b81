"""Tables: where they are on a page, then their columns, rows and cells."""

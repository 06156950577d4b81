"""Typed sites on a server: `extractions` runs in the API, and `work` in a worker."""

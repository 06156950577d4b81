"""Typed sites in a worker, and what it shares of them with the API."""

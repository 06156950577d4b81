"""Crawls and batches: their records, frontier, tasks and results."""

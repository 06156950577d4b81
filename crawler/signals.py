"""Signals that Lacewing sends besides Scrapy's own."""

# A plain Request has ended with no response, after any retries. Sent with `request` and `error`.
download_failed = object()

"""Typed sites: each folder here that has a `spider.py` is one.

`authoring` is what a site is written with, `registry` finds the sites, and `scraping` runs them.
The API uses only `catalog` and `envelopes`, which load neither Scrapy nor a site's code.
"""

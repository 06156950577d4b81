"""Runs: jobs that are an ordinary Scrapy spider, each in a process of its own."""

"""The functions behind scrape and map, and the page cache."""

"""What a scrape can ask for beside the page's text."""

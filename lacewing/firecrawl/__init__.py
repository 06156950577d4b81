"""Pages, problems and changes in Firecrawl's shapes, for `/v2` and its webhooks."""

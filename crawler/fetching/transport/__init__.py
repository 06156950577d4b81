"""From a request to its answer's bytes: routes, TLS, HTTP/1.1 and HTTP/2. It knows no Scrapy."""

# The manual as a site, which `make docs` builds with Zensical.
site_name: Lacewing
site_dir: build/manual
dev_addr: 127.0.0.1:8200

# Web fonts and `repo_url` would make a reader's browser call other hosts.
theme:
  font: false
  features: [content.code.copy, navigation.footer, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

extra_css: [manual.css]

plugins:
  # Names are split into their words, so that "blocked" finds ERR::UPSTREAM::BLOCKED.
  - search: { separator: '[\s\-_:/.,=()]+' }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

nav:
  - index.md
  - running.md
  - Guides:
      - guides/first-crawl.md
      - guides/questions.md
      - guides/spreadsheet.md
      - guides/price-alert.md
      - guides/login.md
      - guides/spider.md
  - Crawling: [discovery.md, fetching.md, browser.md, sessions.md, outages.md]
  - Reading: [reading.md, documents.md, formats.md, answers.md, search.md]
  - Data: [extracting.md, typed-sites.md, typed-tutorial.md, typed-authoring.md]
  - Watching: [monitors.md, changes.md]
  - Interfaces:
      [cli.md, web-ui.md, api.md, jobs.md, client.md, mcp.md, firecrawl.md, scrapy.md, extending.md]
  - Operating: [deploying.md, accounts.md, logs.md, data.md, reliability.md]
  - Reference: [options.md, settings.md, errors.md, limits.md]
  - About: [accuracy.md, benchmarks.md, architecture.md]

"""A program for the light distribution alone: `python library_user.py SERVER_URL PAGE_URL`."""

import pkgutil
import sys
from importlib import import_module

import lacewing

# The client has the server write these.
WRITERS = {"lacewing.tabular.parquet", "lacewing.tabular.xlsx"}

for module in pkgutil.walk_packages(lacewing.__path__, "lacewing."):
    if module.name not in WRITERS:
        import_module(module.name)

HTML = "<h1>Copper kettle</h1><p>Now €19.90. Write to sales@example.com or ring +44 20 7946 0958."
page = lacewing.read(HTML, formats=["markdown", "product", "records"], redact_pii=True)
assert page.markdown.startswith("# Copper kettle") and "sales@" not in page.markdown
assert lacewing.read(b"a,b\n1,2\n3,4\n").markdown.startswith("| a | b |")

with lacewing.Client(sys.argv[1]) as client:
    assert client.scrape(sys.argv[2]).markdown.startswith("# Served")
    assert len(list(client.crawl(sys.argv[2]).pages())) == 1

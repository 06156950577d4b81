"""From HTML to blocks: one parse, and one walk."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from lacewing.options.reading import ReadingOptions
from lacewing.reading.blocks import Document
from lacewing.reading.formats.body import Body, count_tags
from lacewing.reading.html.addresses import Resolver, base_url_of, find_links
from lacewing.reading.html.hidden import reveal_hidden_page
from lacewing.reading.html.limits import check_block_count, check_limits
from lacewing.reading.html.walker import walk
from lacewing.reading.metadata import read_declared, seek
from lacewing.reading.source import Source


def parse_html(source: Source, body: Body, options: ReadingOptions) -> Document:
    markup = body.html.encode(errors="ignore")
    check_limits(body.html, count_tags(markup))
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    sought = seek(tree)
    base_url = base_url_of(sought["base"], source.url)
    resolver = Resolver(base_url)
    blocks = walk(tree.root, resolver, options)
    check_block_count(len(blocks))
    links = find_links(sought["a"], resolver)
    document = Document(source, body, blocks, tree, read_declared(sought), base_url, links)
    reveal_hidden_page(document)
    return document

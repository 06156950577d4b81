import scrapy
from twisted.internet import reactor  # noqa: F401


class Old(scrapy.Spider):
    name = "old"

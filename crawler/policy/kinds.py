"""What kind of file a URL or a response is, judged before its body is downloaded."""

import re

from crawler.policy.keys import split_url
from lacewing.reading.formats.readers import document_types
from lacewing.reading.formats.sniffing import media_type_of

DOCUMENT_KINDS = ("pdf", "document")

_EXTENSIONS = {
    "document": " ".join(document_types()),
    "pdf": "pdf",
    "image": "apng avif bmp eps gif heic ico jpeg jpg jxl png psd svg svgz tif tiff webp",
    "video": "avi flv m3u8 m4v mkv mov mp4 mpeg mpg ogv webm wmv",
    "audio": "aac flac m4a mid mp3 oga ogg opus wav wma",
    "archive": "7z bz2 gz jar rar tar tbz2 tgz txz whl xz zip zst",
    "asset": "css eot js mjs otf ttf wasm webmanifest woff woff2",
    "other_file": "apk appimage atom bin deb dll dmg exe ics iso mobi msi parquet rpm rss torrent",
}
_KINDS = {extension: kind for kind, names in _EXTENSIONS.items() for extension in names.split()}
# /tags/node.js and /package/normalize.css are pages. One of these marks the real thing.
_ASSET_PATH = re.compile(
    r"/_?(?:js|css|static|assets?|dist|build|scripts?|styles?|vendor|lib)/|[.-](?:min|bundle)\."
)
# Pages about a file: a wiki's File:Map.png, a forge's /blob/main/logo.png.
_PAGE_ABOUT_FILE = re.compile(r"/blob/|/[^/:\d][^/:]*(?<!\d):[^/]+$")

_PAGE_TYPES = frozenset(
    {"", "text/html", "application/xhtml+xml", "text/plain", "text/markdown", "text/x-markdown"}
)
_VAGUE_TYPE = re.compile(r"\w+/(?:octet-stream|(?:x-|force-)?download|zip)")
_TYPE_KINDS = {
    "pdf": r"application/(?:x-)?pdf",
    "image": r"image/",
    "video": r"video/",
    "audio": r"audio/",
    "document": "|".join([*map(re.escape, document_types().values()), ".*(?:csv|rtf)"]),
    "archive": r".*(?:zip|x-tar|compressed|x-xz|zstd|rar)",
    "asset": r"font/|text/css|.*(?:javascript|wasm)",
}


def url_kind(url: str) -> str:
    """`page`, or what the extension says: pdf, image, video, audio, archive, document, asset..."""
    return path_kind(split_url(url).path)


def path_kind(path: str) -> str:
    """In doubt this says `page`: the response's header then decides, and nothing is lost."""
    extension = path.rpartition(".")[2].partition(";")[0].lower()
    kind = _KINDS.get(extension)
    if kind is None or _PAGE_ABOUT_FILE.search(path):
        return "page"
    if extension in ("js", "css") and not _ASSET_PATH.search(path):
        return "page"
    return kind


def type_kind(content_type: str | None) -> str:
    """The same kinds, from a Content-Type header."""
    media = media_type_of(content_type)
    if media in _PAGE_TYPES:
        return "page"
    return next((kind for kind, form in _TYPE_KINDS.items() if re.match(form, media)), "other_file")


def may_be_document(content_type: str | None) -> bool:
    """Servers often give a document a type that says only "save this"; then its bytes must tell."""
    return bool(_VAGUE_TYPE.fullmatch(media_type_of(content_type)))

"""What to take from a page, and in which forms."""

from dataclasses import dataclass
from typing import Any, Literal

from lacewing.options.declare import Options, option
from lacewing.options.json_schemas import check_json_schema
from lacewing.options.selectors import check_extract_schema, check_selectors
from lacewing.page import PageType
from lacewing.problems import invalid

Format = Literal[
    "markdown",
    "text",
    "html",
    "raw_html",
    "full_markdown",
    "comments_markdown",
    "tables",
    "structured_data",
    "blocks",
    "chunks",
    "product",
    "records",
    "json",
]
CHUNK_SIZE = 1600
_MARKDOWN_ONLY: list[Format] = ["markdown"]


@dataclass(frozen=True, kw_only=True)
class ImageProcess(Options):
    format: Literal["jpeg", "png", "webp"] | None = option(None, "Re-encode to this format.")
    max_width: int | None = option(None, "Shrink wider images to this.", least=1, most=10_000)
    quality: int = option(80, "Quality for JPEG and WebP.", least=1, most=100)


@dataclass(frozen=True, kw_only=True)
class ImageOptions(Options):
    images: bool = option(False, "List the page's images, best first.")
    image_format: Literal["url", "blob"] = option("url", "`blob` also downloads each image.")
    max_images: int = option(10, "The most images to return.", least=1, most=100)
    max_image_size_kb: int = option(5120, "Leave out larger downloads.", least=1, most=51_200)
    image_process: ImageProcess | None = option(None, "Resize or re-encode downloaded images.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for_blobs = self.differing_from_default("max_image_size_kb", "image_process")
        given = self.differing_from_default("image_format", "max_images") + for_blobs
        if given and not self.images:
            raise invalid(f"`{given[0]}` applies only with `images`.", "Add images=true.")
        if for_blobs and self.image_format != "blob":
            raise invalid(f"`{for_blobs[0]}` applies only to downloads.", "Add image_format=blob.")


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(ImageOptions):
    formats: list[Format] = option(_MARKDOWN_ONLY, "The forms to return the page in.", least=1)
    only_main_content: bool = option(True, "Leave out navigation, footers and the like.")
    block_ads: bool = option(True, "Leave out ads and cookie banners.")
    remove_base64_images: bool = option(True, "Leave out images embedded as data: URLs.")
    link_targets: bool = option(True, "Keep links' URLs, and images, in Markdown and chunks.")
    chunk_size: int = option(CHUNK_SIZE, "The most characters in a chunk.", least=100, most=100_000)
    include_links: bool = option(True, "List the page's links.")
    include_selectors: list[str] = option(
        [], "Keep only what these CSS selectors match.", most=100, clean=check_selectors
    )
    keep_selectors: list[str] = option(
        [],
        "Keep the blocks that these CSS selectors match, beside the main content.",
        most=100,
        clean=check_selectors,
    )
    exclude_selectors: list[str] = option(
        [], "Leave out what these CSS selectors match.", most=100, clean=check_selectors
    )
    extract_schema: dict[str, Any] | None = option(
        None,
        'Fields to read: {"field": "css"} or {"field": {selector, attr, type, multiple, fields}}.',
        synonyms=["extract"],
        clean=check_extract_schema,
    )
    extract_page_types: list[PageType] = option(
        [], "Use `extract_schema` only on pages of these types."
    )
    json_schema: dict[str, Any] | None = option(
        None, "For the format `json`: a JSON Schema of what is wanted.", clean=check_json_schema
    )
    json_prompt: str | None = option(
        None, "For the format `json`: what is wanted, in words.", least=1, most=5000
    )
    summary: bool = option(False, "Add a summary made of the page's own sentences.")
    summary_sentences: int = option(5, "The length of the summary.", least=1, most=50)
    redact_pii: bool = option(False, "Mask emails, phone numbers and card numbers.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.extract_page_types and not self.extract_schema:
            raise invalid("`extract_page_types` needs `extract_schema`.", "Add it, or drop this.")
        if self.differing_from_default("chunk_size") and "chunks" not in self.formats:
            raise invalid("`chunk_size` applies only to chunks.", "Add `chunks` to `formats`.")
        if self.differing_from_default("summary_sentences") and not self.summary:
            raise invalid("`summary_sentences` applies only with `summary`.", "Add summary=true.")
        given = self.differing_from_default("json_schema", "json_prompt")
        if given and "json" not in self.formats:
            raise invalid(f"`{given[0]}` applies only to the format json.", "Add formats=json.")
        if not given and "json" in self.formats:
            raise invalid(
                "The format json needs `json_schema` or `json_prompt`.",
                "Say with one of them what is wanted.",
            )

    @property
    def finds_next_page(self) -> bool:
        return False

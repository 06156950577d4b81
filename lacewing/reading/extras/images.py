"""Checks, shrinks and re-encodes a downloaded image."""

import re
from base64 import b64encode
from dataclasses import dataclass, replace
from io import BytesIO

from PIL import Image as Pillow
from PIL import ImageOps

from lacewing.options.reading import ImageProcess
from lacewing.page import Image
from lacewing.problems import Code, Problem

MAX_PIXELS = 50_000_000

# The web's formats only: some of Pillow's other decoders start outside programs.
_READ_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "ICO")
_WRITTEN_FORMATS = ("jpeg", "png", "webp")
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?><[?!][^>]*+>\s*+)*+<svg[\s>]")


@dataclass(frozen=True)
class EncodedImage:
    data: bytes
    content_type: str
    width: int | None = None
    height: int | None = None

    def attach_to(self, image: Image) -> Image:
        return replace(
            image,
            data=b64encode(self.data).decode(),
            content_type=self.content_type,
            width=self.width or image.width,
            height=self.height or image.height,
        )


def process_image(data: bytes, process: ImageProcess | None) -> EncodedImage:
    """The image as `process` asks. With none, and for SVG, the bytes stay as they are."""
    if _SVG.match(data):
        return EncodedImage(data, "image/svg+xml")
    try:
        with Pillow.open(BytesIO(data), formats=_READ_FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Pillow.DecompressionBombError
            # A camera's JPEG with a preview inside it is reported as MPO.
            kind = (picture.format or "").lower().replace("mpo", "jpeg")
            if process is None:
                return EncodedImage(data, f"image/{kind}", *picture.size)
            kind = process.format or (kind if kind in _WRITTEN_FORMATS else "png")
            return _encode(_shrink(picture, process.max_width), kind, process.quality)
    except (Pillow.DecompressionBombError, Pillow.DecompressionBombWarning):
        raise Problem(
            Code.TOO_COMPLEX,
            f"The image has more than {MAX_PIXELS:,} pixels.",
            hint="Download it from its URL with another tool.",
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise Problem(
            Code.UNSUPPORTED,
            "The download is not an image, or is damaged.",
            hint=f"Lacewing reads {', '.join(_READ_FORMATS)} and SVG images.",
        ) from None


def _shrink(picture: Pillow.Image, max_width: int | None) -> Pillow.Image:
    upright = ImageOps.exif_transpose(picture)
    upright = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    if max_width is None or upright.width <= max_width:
        return upright
    height = max(1, round(upright.height * max_width / upright.width))
    return upright.resize((max_width, height), Pillow.Resampling.LANCZOS, reducing_gap=3)


def _encode(picture: Pillow.Image, kind: str, quality: int) -> EncodedImage:
    if kind == "jpeg" and picture.mode == "RGBA":
        white = Pillow.new("RGBA", picture.size, "white")
        picture = Pillow.alpha_composite(white, picture).convert("RGB")
    output = BytesIO()
    picture.save(output, kind, quality=quality)
    return EncodedImage(output.getvalue(), f"image/{kind}", *picture.size)

"""Reads a scanned page with the Tesseract program, into the words and rules that any page has."""

import math
import os
import re
import subprocess
import time
from functools import cache
from io import BytesIO
from statistics import median
from typing import Any

import numpy as np
from lxml import etree
from PIL import Image

from lacewing.reading.formats.readers.pdf.drawings import Drawing, Extent
from lacewing.reading.formats.readers.pdf.words import RIGHT_TO_LEFT, Style, Word

_DPI = 300
_MOST_PIXELS = 16_000_000
# Each language makes every page slower.
_MOST_LANGUAGES = 4
# In degrees.
_SKEWS = [step / 5 for step in sorted(range(-15, 16), key=abs)]
# In points. No stroke of a letter is this long, and no rule this thick.
_SHORTEST_RULE = 30
_THICKEST_RULE = 3
_LEAST_CONFIDENCE = 45
_MISREAD_BULLETS = frozenset("e«»¢©°®+=o")
_PROPERTY = re.compile(r"(\w+) ([-\d. ]+)")


class OcrFailed(Exception):
    """Tesseract ended with an error, which is the message."""


def read_scan(page: Any, deadline: float) -> tuple[list[Word], Drawing, Extent]:
    """The page's words, rules and edges. Raises `OcrFailed` or `subprocess.TimeoutExpired`."""
    width, height = page.get_size()
    scale = min(_DPI / 72, math.sqrt(_MOST_PIXELS / max(width * height, 1)))
    image = _straightened(page.render(scale=scale, grayscale=True).to_pil().convert("L"))
    for _ in range(2):
        cleaned, drawing = _without_rules(image, scale)
        lines = _recognise(cleaned, scale, max(deadline - time.monotonic(), 0))
        angles = [_properties(line).get("textangle", [0])[0] for line in lines]
        if not (angle := max(set(angles), key=angles.count, default=0)):
            break
        # It was scanned on its side or upside down.
        image = image.rotate(-angle, expand=True)
    return _words(lines, scale), drawing, (0, -image.height / scale, image.width / scale, 0)


def _straightened(image: Image.Image) -> Image.Image:
    """Level lines of text make the sharpest stripes."""
    ys, xs = np.nonzero(np.asarray(image.reduce(4)) < 160)
    if not len(ys):
        return image

    def sharpness(degrees: float) -> float:
        rows = np.rint(ys - xs * math.tan(math.radians(degrees))).astype(int)
        return float(np.square(np.diff(np.bincount(rows - rows.min()))).sum())

    skew = max(_SKEWS, key=sharpness)
    return image.rotate(skew, Image.Resampling.BILINEAR, fillcolor=255) if skew else image


def _without_rules(image: Image.Image, scale: float) -> tuple[Image.Image, Drawing]:
    """Tesseract reads a table's rules as letters, or passes over the table."""
    pixels, drawing = np.array(image), Drawing()
    dark = pixels < 170
    for is_vertical, ink, paper in ((False, dark, pixels), (True, dark.T, pixels.T)):
        # Thickened, so that a rule that is not quite level is still one run.
        thick = ink | np.roll(ink, 1, axis=0) | np.roll(ink, -1, axis=0)
        lines, edges = np.nonzero(np.diff(thick, axis=1, prepend=False, append=False))
        long = edges[1::2] - edges[::2] > _SHORTEST_RULE * scale
        reach = math.ceil(_THICKEST_RULE * scale)
        for at, start, end in zip(
            lines[::2][long], edges[::2][long], edges[1::2][long], strict=True
        ):
            sides = max(at - reach, 0), min(at + reach, len(ink) - 1)
            if all(ink[side, start:end].mean() < 0.5 for side in sides):
                paper[max(at - 1, 0) : at + 2, max(start - 2, 0) : end + 2] = 255
                y, first, last = float(at / scale), float(start / scale), float(end / scale)
                drawing.lines.append(
                    (y, -first, y, -last) if is_vertical else (first, -y, last, -y)
                )
    return Image.fromarray(pixels), drawing


def _recognise(image: Image.Image, scale: float, seconds: float) -> list[Any]:
    """The elements of Tesseract's hOCR that are lines."""
    image.save(picture := BytesIO(), "PPM")
    arguments = ["--dpi", str(round(72 * scale)), "--psm", "1", "-l", _languages(), "hocr"]
    hocr = _tesseract(["stdin", "stdout", *arguments], picture.getvalue(), seconds)
    root = etree.fromstring(hocr, etree.XMLParser(recover=True, resolve_entities=False))
    return [] if root is None else list(root.xpath("//*[*[@class='ocrx_word']]"))


def _tesseract(arguments: list[str], given: bytes, seconds: float) -> bytes:
    # Its threads cost more than they gain, and the other cores have work of their own.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    command = ["tesseract", *arguments]
    done = subprocess.run(
        command, input=given, capture_output=True, timeout=seconds, env=environment
    )
    if done.returncode:
        raise OcrFailed(" ".join(done.stderr.decode(errors="replace").split())[-300:])
    return done.stdout


@cache
def _languages() -> str:
    if chosen := os.environ.get("LACEWING_OCR_LANGUAGES"):
        return "+".join(re.split(r"[+,\s]+", chosen.strip()))
    installed = _tesseract(["--list-langs"], b"", 10).decode(errors="replace").splitlines()[1:]
    names = sorted(set(installed) - {"osd"}, key=lambda name: (name != "eng", name))
    return "+".join(names if 0 < len(names) <= _MOST_LANGUAGES else ["eng"])


def _properties(element: Any) -> dict[str, list[float]]:
    found = _PROPERTY.findall(element.get("title", ""))
    return {name: [float(number) for number in numbers.split()] for name, numbers in found}


def _words(lines: list[Any], scale: float) -> list[Word]:
    sizes = [_properties(line).get("x_size", [10 * scale])[0] / scale for line in lines]
    usual = median(sizes) if sizes else 0
    words = []
    for line, size in zip(lines, sizes, strict=True):
        about, scores = _properties(line), [_properties(word)["x_wconf"][0] for word in line]
        # A photograph gives lines of nonsense.
        if max(scores) < _LEAST_CONFIDENCE:
            continue
        # Sizes are estimates, and a small difference would pass for a heading.
        is_usual = 0.75 * usual < size < 1.2 * usual or len("".join(line.itertext()).strip()) < 4
        style = Style(max(round(usual if is_usual else size), 1))
        (start, _, end, bottom), (slope, offset) = about["bbox"], about.get("baseline", [0, 0])
        baseline = (bottom + offset + slope * (end - start) / 2) / scale
        for word in line:
            left, _, right, _ = _properties(word)["bbox"]
            text = "".join(word.itertext()).strip()
            if word is line[0] and len(line) > 1 and text in _MISREAD_BULLETS:
                is_apart = _properties(line[1])["bbox"][0] - right > 0.7 * style.size * scale
                text = "•" if is_apart else text
            # What is left of a rule.
            if text := text.strip("|"):
                # Such words are taken as they are seen, left to right.
                text = text[::-1] if RIGHT_TO_LEFT.search(text) else text
                words.append(Word(text, left / scale, right / scale, baseline, style))
    return words

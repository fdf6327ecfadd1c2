"""The plug-in for image files: photographs of paper, screenshots, and faxes of several pages."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from adapters.formats import ocr
from adapters.formats.limits import MAX_OCR_PAGES, MAX_PIXELS, NO_TEXT
from adapters.formats.ocr.engine import SIDE, recognise
from adapters.formats.pdf.flow import Pages
from adapters.formats.pdf.page import PaperSheet
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile

_KINDS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")
_ICON = 100
"""A picture whose longer side has fewer pixels is not worth a look."""
_TOO_LARGE = f"the image has more than {MAX_PIXELS // 1_000_000} million pixels"


def read(file: RawFile) -> Parsed:
    if not ocr.is_installed():
        raise Unreadable(f"it is an image, and {ocr.MISSING}")
    pages, notes, count = Pages(), [], 0
    for count, frame in enumerate(_frames(file.data), 1):
        if not (sheet := recognise(frame) if max(frame.size) >= _ICON else PaperSheet([], 1)):
            notes.append(f"page {count} is scanned, and {ocr.ILLEGIBLE}")
        pages.add(sheet or PaperSheet([], 1))
    blocks = pages.blocks({})
    if not blocks:
        raise Unreadable(ocr.ILLEGIBLE if notes else NO_TEXT)
    return Parsed(blocks if count > 1 else [replace(block, place="image (OCR)") for block in blocks], notes=notes)


def _frames(data: bytes) -> Iterator[Any]:
    """Upright, on white, and no larger than OCR needs."""
    from PIL import Image, ImageOps

    try:
        image = Image.open(io.BytesIO(data), formats=_KINDS)
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if count > MAX_OCR_PAGES:
            raise Unreadable(f"the image has more than {MAX_OCR_PAGES:,} pages")
        for number in range(count):
            image.seek(number)
            if image.width * image.height > MAX_PIXELS:
                raise Unreadable(_TOO_LARGE)
            frame = ImageOps.exif_transpose(image)
            if frame.mode.startswith("I;16"):
                frame = frame.point(lambda shade: shade / 256)
            frame = frame.convert("RGBA")
            frame.thumbnail((SIDE, SIDE))
            yield Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame)
    except Image.DecompressionBombError as error:
        raise Unreadable(_TOO_LARGE) from error
    except (OSError, SyntaxError, EOFError) as error:
        raise Unreadable("the image is damaged or cut short") from error

"""The page of a PDF on which a quote stands, as pixels, with the boxes of the quote's letters.

It is drawn in a process of its own, under the limits of a parse, so nothing of the file reaches a browser.
"""

import base64
import struct
import sys
import zlib
from contextlib import closing
from typing import Any

import pypdfium2

from adapters.formats.limits import MAX_PDF_PAGES, MAX_SECONDS
from adapters.formats.pdf.quote_search import Letters, find_quote, letters_of
from adapters.formats.worker import cap_memory, end_after, receive, send

SIDE = 1800
"""Pixels, of the longer edge."""
_Box = tuple[int, int, int, int]


def main() -> None:
    """One request in. Out goes the count of pages with the pictures, or the reason why there are none."""
    cap_memory()
    end_after(MAX_SECONDS)
    data, *wanted = receive(sys.stdin.buffer)
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pdf.init_forms()
            send(sys.stdout.buffer, (len(pdf), _pictures(pdf, *wanted)))
    except pypdfium2.PdfiumError:
        send(sys.stdout.buffer, "the PDF is damaged or encrypted")


def _pictures(pdf: Any, cited: int, shown: int, anywhere: bool, passage: tuple[str, str, str]) -> list[Any]:
    """Pages count from 1. With none to be `shown`, those of the quote, which in an edited file may be `anywhere`."""
    at = min(max(cited, 1), len(pdf)) - 1
    marked = _marked(pdf, at, passage, exactly=anywhere)
    if anywhere and not marked:
        others = sorted(range(min(len(pdf), MAX_PDF_PAGES)), key=lambda index: abs(index - at))
        marked = next(filter(None, (_marked(pdf, index, passage, exactly=True) for index in others)), {})
    indexes = [min(shown, len(pdf)) - 1] if shown else sorted(marked) or [at]
    return [_picture(pdf, index, marked.get(index, [])) for index in indexes]


def _marked(pdf: Any, first: int, passage: tuple[str, str, str], *, exactly: bool) -> dict[int, list[int]]:
    """The quote's characters, by page. A paragraph has the place at which it begins, and may end on the next page."""
    text, origins = "", list[tuple[int, int]]()
    for index in range(first, min(first + 2, len(pdf))):
        letters = _letters(pdf, index)
        text += letters.text
        origins += [(index, character) for character in letters.origins]
    marked: dict[int, list[int]] = {}
    for start, end in find_quote(text, *passage, exactly=exactly):
        for index, character in origins[start:end]:
            marked.setdefault(index, []).append(character)
    return marked


def _letters(pdf: Any, index: int) -> Letters:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
        codes = (pypdfium2.raw.FPDFText_GetUnicode(layer.raw, at) for at in range(layer.count_chars()))
        return letters_of("".join(chr(code) if code <= sys.maxunicode else " " for code in codes))


def _picture(pdf: Any, index: int, characters: list[int]) -> dict[str, Any]:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
        bitmap = page.render(scale=SIDE / max(page.get_size()), rev_byteorder=True)
        to_pixels, boxes = bitmap.get_posconv(page).to_bitmap, list[_Box]()
        for character in sorted(set(characters)):
            left, bottom, right, top = layer.get_charbox(character, loose=True)
            (x0, x1), (y0, y1) = map(sorted, zip(to_pixels(left, top), to_pixels(right, bottom), strict=True))
            if boxes and _goes_on(last := boxes[-1], (x0, y0, x1, y1)):
                boxes[-1] = (min(last[0], x0), min(last[1], y0), max(last[2], x1), max(last[3], y1))
            else:
                boxes.append((x0, y0, x1, y1))
        corners = (corner for one in page.get_objects(max_depth=1) for corner in _corners(one.get_bounds()))
        across = [to_pixels(*corner)[0] for corner in corners] + [edge for box in boxes for edge in box[::2]]
        page_size = {"number": index + 1, "width": bitmap.width, "height": bitmap.height}
        edges = min(across, default=0), max(across, default=bitmap.width)
        return page_size | {"png": base64.b64encode(_png(bitmap)).decode(), "boxes": boxes, "print_edges": edges}


def _corners(bounds: tuple[float, ...]) -> tuple[tuple[float, ...], ...]:
    return bounds[:2], bounds[2:]


def _goes_on(line: _Box, letter: _Box) -> bool:
    height = letter[3] - letter[1]
    return line[1] <= letter[1] + height / 2 <= line[3] and max(letter[0] - line[2], line[0] - letter[2]) < 2 * height


def _png(bitmap: Any) -> bytes:
    """Pillow is no part of a plain install."""

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    pixels, length = bytes(bitmap.buffer), bitmap.width * bitmap.n_channels
    rows = b"".join(b"\0" + pixels[at : at + length] for at in range(0, bitmap.height * bitmap.stride, bitmap.stride))
    head = struct.pack(">IIBBBBB", bitmap.width, bitmap.height, 8, 2 if bitmap.n_channels == 3 else 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", zlib.compress(rows, 3)) + chunk(b"IEND", b"")

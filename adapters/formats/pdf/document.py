"""The plug-in: opens a PDF, and decides for each page whether to take its text or to look at it."""

import datetime
import re
from collections import defaultdict
from contextlib import closing, suppress
from itertools import groupby, islice
from typing import Any

import pypdfium2

from adapters.formats import ocr
from adapters.formats.limits import MAX_CHARACTERS, MAX_OCR_PAGES, MAX_PDF_PAGES, PICTURED, TOO_MUCH_TEXT
from adapters.formats.ocr.engine import SIDE, recognise
from adapters.formats.pdf.annotations import Annotations
from adapters.formats.pdf.drawing import Drawing
from adapters.formats.pdf.flow import Pages
from adapters.formats.pdf.headings import Bookmarks
from adapters.formats.pdf.lines import straighten
from adapters.formats.pdf.page import PaperSheet
from adapters.formats.pdf.text_layer import TextLayer
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile

_NOT_A_TITLE = (
    r"(?i)untitled.*|microsoft \w+ - .*|.*\.(?:docx?|pdf|html?|dvi|tex|indd|odt)|\(?(?:anonymous|unspecified)\)?"
)
_STAMP = 150
"""So many letters on a picture that fills the page are a stamp or a footer, and not its text."""
_LOGO, _BACKGROUND = 0.08, 0.9
"""Between these shares of a typed page, a picture may be a table, a chart or a pasted scan."""
_MAX_PAGE_LETTERS = 200_000


def read(file: RawFile) -> Parsed:
    try:
        with closing(pypdfium2.PdfDocument(file.data)) as pdf:
            return _read(pdf, file.web)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise Unreadable("the PDF is encrypted; save a copy with no password") from error
        raise Unreadable("the PDF is damaged or cut short") from error


def _read(pdf: Any, web: bool) -> Parsed:
    if len(pdf) > MAX_PDF_PAGES:
        raise Unreadable(f"the PDF has more than {MAX_PDF_PAGES:,} pages")
    if pdf.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL:
        raise Unreadable("the PDF is a dynamic XFA form; print it to a new PDF")
    pdf.init_forms()
    pages, unread = Pages(), defaultdict[str, list[int]](list)
    letters = scans = copies = 0
    most = 3 if web else MAX_OCR_PAGES  # someone is waiting for a page from the web
    for index in range(len(pdf)):
        sheet = PaperSheet([], 1)
        try:
            with closing(pdf[index]) as page:
                sheet, scanned = _typed(page, pdf.formenv)
                scans += scanned
                copies += scanned or sheet.ocr
                if scanned and not ocr.is_installed():
                    unread[f"scanned, and {ocr.MISSING}"].append(index + 1)
                elif scanned and scans > most:
                    unread[f"scanned, and OCR reads only {most:,} pages of a file"].append(index + 1)
                elif scanned and (seen := _seen(page, sheet)):
                    sheet = seen
                elif scanned:
                    unread[f"scanned, and {ocr.ILLEGIBLE}"].append(index + 1)
                elif not sheet.ocr and _LOGO < sheet.pictured < _BACKGROUND:
                    unread[PICTURED].append(index + 1)
        except pypdfium2.PdfiumError:
            unread["damaged"].append(index + 1)
        if (letters := letters + sum(len(word.text) for word in sheet.words)) > MAX_CHARACTERS:
            raise Unreadable(TOO_MUCH_TEXT)
        sheet.label = " ".join(pdf.get_page_label(index).split())[:20]
        pages.add(sheet)
    blocks = pages.blocks(_bookmarks(pdf))
    title = pdf.get_metadata_value("Title").strip()
    if not title or re.fullmatch(_NOT_A_TITLE, title):
        title = pages.title
    notes = [f"{_named(numbers)} {reason}" for reason, numbers in unread.items()]
    if not blocks and not notes:
        raise Unreadable("the PDF has no text")
    # A scanner's date is the day that the paper was copied.
    return Parsed(blocks, title, None if copies > len(pdf) / 2 else _date(pdf), notes)


def _typed(page: Any, form: Any) -> tuple[PaperSheet, bool]:
    """Also whether the page shows text that it does not hold."""
    with closing(page.get_textpage()) as raw:
        layer = TextLayer(page, raw.raw)
        if layer.count > _MAX_PAGE_LETTERS:
            raise Unreadable(f"a page of the PDF holds more than {_MAX_PAGE_LETTERS:,} characters")
        drawing, added = Drawing(page.raw, layer.upright), Annotations(page.raw, form and form.raw, layer.upright)
        words = [] if layer.garbled else layer.words(sorted((*drawing.level, *added.strokes)))
    pictured = drawing.picture_area / max(1.0, layer.width * layer.height)
    shown = layer.garbled or drawing.curves > 3_000 or pictured > (0.4 if words else 0.1)
    scanned = shown and sum(len(word.text) for word in words) < _STAMP
    if recognised := layer.invisible and pictured > 0.4:
        straighten(words)
    words += added.values(words)
    asides = [layer.aside.strip()]
    return PaperSheet(
        words, layer.height, drawing.level, drawing.upright, asides, ocr=recognised, pictured=pictured
    ), scanned


def _seen(page: Any, typed: PaperSheet) -> PaperSheet | None:
    """The page by OCR, unless that finds little more than was typed on it, as on a slide with a photograph."""
    scale = SIDE / max(page.get_size())
    with closing(page.render(scale=scale)) as bitmap:
        seen = recognise(bitmap.to_pil())
    if not seen:
        return None
    found, known = (sum(len(word.text.replace(" ", "")) for word in sheet.words) for sheet in (seen, typed))
    return seen if found > 1.2 * known else typed


def _named(numbers: list[int]) -> str:
    """Such as "pages 2, 5-9 are"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    names = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    listed = ", ".join(names[:20]) + (" and more" if names[20:] else "")
    return f"pages {listed} are" if numbers[1:] else f"page {listed} is"


def _bookmarks(pdf: Any) -> Bookmarks:
    bookmarks = defaultdict(list)
    with suppress(pypdfium2.PdfiumError, UnicodeError):
        for mark in islice(pdf.get_toc(), 10 * MAX_PDF_PAGES):
            if target := mark.get_dest():
                bookmarks[target.get_index()].append((mark.get_title(), mark.level))
    return bookmarks


def _date(pdf: Any) -> datetime.date | None:
    """When it was made. Signing or stamping a PDF changes the other date that it has."""
    with suppress(ValueError):
        date = datetime.date.fromisoformat(pdf.get_metadata_value("CreationDate").removeprefix("D:")[:8])
        return date if date.year > 1980 else None
    return None

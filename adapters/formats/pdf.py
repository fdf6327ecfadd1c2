"""PDF to blocks, each under the number of its page."""

import re
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pypdfium2

from adapters.formats.limits import MAX_CHARACTERS, MAX_PDF_PAGES, TOO_MUCH_TEXT
from adapters.formats.plain import unwrap
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile

_NOT_A_TITLE = r"(?i)untitled.*|microsoft \w+ - .*|.*\.(?:docx?|pdf|dvi|tex|indd|odt)|\(?(?:anonymous|unspecified)\)?"


def read_pdf(file: RawFile) -> Parsed:
    try:
        with closing(pypdfium2.PdfDocument(file.data)) as pdf:
            title = pdf.get_metadata_value("Title").strip()
            pages = _pages(pdf)
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower() or "security" in str(error).lower()
        raise Unreadable("the PDF is encrypted" if locked else "the PDF is damaged or cut short") from error
    if not any(pages):
        raise Unreadable("the PDF has no text; if it is a scan, it needs OCR first")
    if not title or re.fullmatch(_NOT_A_TITLE, title):
        title = next(lines[0] for lines in pages if lines)
    blocks = []
    for number, lines in enumerate(_without_running_heads(pages), 1):
        text = unwrap([line for line in lines if not _is_contents(line)])
        blocks += [replace(block, place=f"page {number}") for block in text]
    return Parsed(blocks, title)


def _pages(pdf: pypdfium2.PdfDocument) -> list[list[str]]:
    if len(pdf) > MAX_PDF_PAGES:
        raise Unreadable(f"the PDF has more than {MAX_PDF_PAGES:,} pages")
    pages, size = [], 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
            text = layer.get_text_range()
        if (size := size + len(text)) > MAX_CHARACTERS:
            raise Unreadable(TOO_MUCH_TEXT)
        text = re.sub("[\x02\ufffe](?:\r\n)?", "", text)  # how PDFium marks a word hyphenated at the end of a line
        text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
        pages.append([line.strip() for line in text.splitlines() if line.strip()])
    return pages


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """Keep only the first of a line that opens or closes most pages, and no bare page number."""

    def shape(line: str, number: int) -> str:
        return re.sub(rf"\b{number}\b", "#", line)

    edges = Counter(shape(line, n) for n, lines in enumerate(pages, 1) for line in {*lines[:1], *lines[-1:]})
    seen = {"#"}
    kept = []
    for number, lines in enumerate(pages, 1):
        kept.append(list(lines))
        for edge in (-1, 0) if len(lines) > 2 else ():
            line = shape(lines[edge], number)
            if line in seen:
                del kept[-1][edge]
            elif edges[line] > max(2, len(pages) // 2):
                seen.add(line)
    return kept


def _is_contents(line: str) -> bool:
    """Dots that lead to a page number."""
    return line.rstrip("0123456789").replace(" ", "").endswith("." * 8) and line[-1].isdigit()

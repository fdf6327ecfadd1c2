"""The plug-in. Content decides among the office formats: a `.doc` is often RTF, and an `.xls` a page of HTML."""

import gc
import io
from dataclasses import replace
from typing import Any

from adapters.formats import endings, parse
from adapters.formats.decoding import text_of
from adapters.formats.office.opendocument import OpenDocument
from adapters.formats.office.package import Package, damaged, encrypted, opened, own_date
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile

ZIP, COMPOUND, RTF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"
_OLD = {
    "WordDocument": "it is in Word's old format (DOC); save it as DOCX",
    "PowerPoint Document": "it is in PowerPoint's old format (PPT); save it as PPTX",
    "__properties_version1.0": "it is an Outlook message (MSG); save it as EML, HTML or PDF",
}


def read(file: RawFile) -> Parsed:
    # The collector would go over a large workbook's cells again and again, and they hold no cycles.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _read(file)
    finally:
        if collecting:
            gc.enable()


def _read(file: RawFile) -> Parsed:
    kind = (endings.of_name(file.name) or endings.of_content_type(file.content_type)).upper() or "document"
    if file.data.startswith(ZIP):
        with opened(file.data, kind) as package:
            return _read_package(package)
    if file.data.startswith(COMPOUND):
        return _read_compound(file.data, kind)
    if file.data.startswith(RTF):
        from adapters.formats.office.documents.rtf import read_rtf

        return read_rtf(file.data)
    if kind in ("XLS", "DOC", "RTF", "CSV", "TSV"):
        return _read_export(file, kind)
    raise damaged(kind)


def _read_export(file: RawFile, kind: str) -> Parsed:
    """Text that a program saved for Excel or Word to open."""
    text = text_of(file)
    start = text[:4096].lstrip().lower()
    page = start.startswith("<") and any(tag in start for tag in ("<html", "<body", "<table"))
    if "<workbook" in start or (start.startswith(("<?xml", "mime-version:")) and not page):
        raise Unreadable("it is in one of Office 2003's XML or web formats; save it as DOCX or XLSX")
    if page or kind in ("DOC", "RTF"):
        return parse.read(replace(file, name="export.html" if page else "export.txt"))
    from adapters.formats.office.sheets.delimited import read_delimited

    return read_delimited(text)


def _read_package(package: Package) -> Parsed:
    from adapters.formats.office.documents import docx, epub, odt
    from adapters.formats.office.sheets import ods
    from adapters.formats.office.slides import odp, pptx

    if "META-INF/container.xml" in package:
        return epub.read_epub(package)
    if "encrypted-package" in package:
        raise encrypted(package.kind)
    if "content.xml" in package:
        document = OpenDocument(package)
        read = {"spreadsheet": ods.read_ods, "text": odt.read_odt}.get(document.body.tag, odp.read_odp)
        return read(document)
    main = package.main_part()
    if main.endswith(".bin"):
        raise Unreadable("it is in Excel's binary format (XLSB); save it as XLSX")
    if "workbook" in main:
        from adapters.formats.office.sheets.xlsx import read_xlsx

        return read_xlsx(package, main)
    if "presentation" in main:
        return pptx.read_pptx(package, main)
    if main.startswith("word/"):
        return docx.read_docx(package, main)
    raise Unreadable("it is an archive, but not an office document")


def _read_compound(data: bytes, kind: str) -> Parsed:
    """The container of Office's old formats, and of the new ones when they have a password."""
    import olefile

    try:
        container: Any = olefile.OleFileIO(io.BytesIO(data))
        streams = {path[0] for path in container.listdir()}
        saved = container.get_metadata().last_saved_time if "Workbook" in streams else None
    except Exception as error:  # what a damaged container makes olefile raise has no common base
        raise damaged(kind) from error
    if "EncryptedPackage" in streams:
        raise encrypted(kind)
    if {"workbook", "book"}.isdisjoint(map(str.lower, streams)):
        other = "it is in an old Office format; save it as DOCX, XLSX, PPTX or PDF"
        raise Unreadable(next((reason for stream, reason in _OLD.items() if stream in streams), other))
    from adapters.formats.office.sheets.xls import read_xls

    blocks, notes = read_xls(data)
    return Parsed(blocks, date=own_date(str(saved).replace(" ", "T")), notes=notes)

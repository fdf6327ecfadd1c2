"""What was put on a PDF page afterwards: values in its form, typed remarks, and strokes through its words."""

from ctypes import POINTER, c_ushort, cast, create_string_buffer
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from adapters.formats.pdf.direction import as_read
from adapters.formats.pdf.page import Rule, TextSpan

_NOT_SHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_BOXES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


class Annotations:
    def __init__(self, page: Any, form: Any, upright: PdfMatrix) -> None:
        self.strokes: list[Rule] = []
        self._values: list[tuple[str, tuple[float, float, float, float]]] = []
        for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
            annotation = pdfium.FPDFPage_GetAnnot(page, index)
            if not pdfium.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
                self._read(annotation, form, upright)
            pdfium.FPDFPage_CloseAnnot(annotation)

    def values(self, printed: list[TextSpan]) -> list[TextSpan]:
        """Each as a word, on the line of the label beside it."""
        words = []
        for text, (left, top, right, bottom) in self._values:
            beside = [word for word in printed if top < word.y - 0.3 * word.size < bottom]
            near = min(beside, key=lambda word: min(abs(word.right - left), abs(word.left - right)), default=None)
            y, size, order = (near.y, near.size, near.order) if near else (min(top + 10, bottom), 10.0, 0)
            # Like all words at this stage, it is held as it is drawn.
            words.append(TextSpan(as_read(text), left, min(right, left + size * max(1, len(text) / 2)), y, size, order))
        return words

    def _read(self, annotation: Any, form: Any, upright: PdfMatrix) -> None:
        kind, text = pdfium.FPDFAnnot_GetSubtype(annotation), ""
        if kind == pdfium.FPDF_ANNOT_WIDGET and form:
            text = _value(form, annotation)
        elif kind == pdfium.FPDF_ANNOT_FREETEXT:
            text = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
        elif kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
                pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := pdfium.FS_QUADPOINTSF())
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                left, top, right, bottom = upright.on_rect(min(xs), min(ys), max(xs), max(ys))
                self.strokes.append(Rule((top + bottom) / 2, left, right))
        if text:
            pdfium.FPDFAnnot_GetRect(annotation, box := pdfium.FS_RECTF())
            self._values.append((text, upright.on_rect(box.left, box.bottom, box.right, box.top)))


def _value(form: Any, widget: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _BOXES:
        return "☒" if pdfium.FPDFAnnot_IsChecked(form, widget) else "☐"
    if kind not in _TYPED or pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return ""
    options = range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
    chosen = [option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, widget, option)]
    shown = ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, option) for option in chosen)
    return shown or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(getter: Any, *arguments: Any) -> str:
    buffer = create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, cast(buffer, POINTER(c_ushort)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())

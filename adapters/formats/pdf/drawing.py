"""The lines and pictures of a PDF page. PDFium is called directly, as a page may have thousands of objects."""

from collections.abc import Iterable, Iterator
from ctypes import c_float, c_int
from itertools import islice, pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from adapters.formats.pdf.page import Rule

_THIN = 2.6
_MAX_PATHS = 10_000
"""A page with more is a map or a plan, and the rest are not looked at."""
_MAX_SEGMENTS = 2_000
Box = tuple[float, float, float, float]


class Drawing:
    def __init__(self, page: Any, upright: PdfMatrix) -> None:
        self.picture_area = 0.0
        self.curves = 0
        """Shapes that are no rules. Letters that were turned into outlines are such."""
        self._level: list[Rule] = []
        self._upright: list[Rule] = []
        count = pdfium.FPDFPage_CountObjects(page)
        objects = (pdfium.FPDFPage_GetObject(page, index) for index in range(count))
        for path, matrix in islice(self._paths(objects, upright), _MAX_PATHS):
            self._read(path, matrix)
        self.level, self.upright = _joined(self._level), _joined(self._upright)

    def _paths(self, objects: Iterable[Any], matrix: PdfMatrix) -> Iterator[tuple[Any, PdfMatrix]]:
        for each in objects:
            kind = pdfium.FPDFPageObj_GetType(each)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                yield each, matrix
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                left, top, right, bottom = _bounds(each, matrix)
                self.picture_area += (right - left) * (bottom - top)
            elif kind == pdfium.FPDF_PAGEOBJ_FORM:
                count = pdfium.FPDFFormObj_CountObjects(each)
                inner = (pdfium.FPDFFormObj_GetObject(each, index) for index in range(count))
                yield from self._paths(inner, _matrix(each).multiply(matrix))

    def _read(self, path: Any, matrix: PdfMatrix) -> None:
        if self._add(_bounds(path, matrix)):
            return
        fill, stroke = c_int(), c_int()
        pdfium.FPDFPath_GetDrawMode(path, fill, stroke)
        count = pdfium.FPDFPath_CountSegments(path)
        if count > _MAX_SEGMENTS or (count <= 5 and not stroke.value):  # the shading of a cell
            return
        matrix = _matrix(path).multiply(matrix)
        x, y = c_float(), c_float()
        shapes: list[list[tuple[float, float]]] = []
        for index in range(count):
            segment = pdfium.FPDFPath_GetPathSegment(path, index)
            kind = pdfium.FPDFPathSegment_GetType(segment)
            if kind == pdfium.FPDF_SEGMENT_BEZIERTO and not stroke.value:
                self.curves += count
                return
            pdfium.FPDFPathSegment_GetPoint(segment, x, y)
            if kind != pdfium.FPDF_SEGMENT_LINETO or not shapes:
                shapes.append([])
            shapes[-1].append(matrix.on_point(x.value, y.value))
        for shape in shapes:
            for points in pairwise(shape) if stroke.value else [shape]:
                xs, ys = zip(*points, strict=True)
                self._add((min(xs), min(ys), max(xs), max(ys)))

    def _add(self, box: Box) -> bool:
        """Whether it is thin enough for a rule."""
        left, top, right, bottom = box
        width, height = right - left, bottom - top
        if height <= _THIN < width:
            self._level.append(Rule((top + bottom) / 2, left, right))
        elif width <= _THIN < height:
            self._upright.append(Rule((left + right) / 2, top, bottom))
        return min(width, height) <= _THIN


def _bounds(each: Any, matrix: PdfMatrix) -> Box:
    sides = c_float(), c_float(), c_float(), c_float()
    pdfium.FPDFPageObj_GetBounds(each, *sides)
    box: Box = matrix.on_rect(*(side.value for side in sides))
    return box


def _matrix(each: Any) -> PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(each, raw := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(raw)


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Most programs draw a rule cell by cell. Sorted by `at`."""
    tracks: list[list[Rule]] = []
    for piece in sorted(pieces):
        if not tracks or piece.at - tracks[-1][0].at > 1.2:
            tracks.append([])
        tracks[-1].append(piece)
    rules: list[Rule] = []
    for track in tracks:
        at = track[0].at
        for piece in sorted(track, key=lambda piece: piece.start):
            if rules and rules[-1].at == at and piece.start <= rules[-1].end + 1.6:
                rules[-1] = Rule(at, rules[-1].start, max(rules[-1].end, piece.end))
            else:
                rules.append(Rule(at, piece.start, piece.end))
    return rules

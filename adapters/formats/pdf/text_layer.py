"""The typed words of a PDF page, each with its place and its look."""

import math
import re
import unicodedata
from bisect import bisect
from collections import Counter
from ctypes import c_double, c_int, create_string_buffer
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from adapters.formats.pdf.direction import RIGHT_TO_LEFT
from adapters.formats.pdf.page import Rule, TextSpan

_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi|cmbx|sfbx|cmb10|[a-z](?-i:TB)I?$")
_MONO = re.compile(rb"(?i)mono|courier|consol|typewriter|cmtt|sftt|txtt|nimbusmon|menlo")
_FORCE_BOLD = 1 << 18
_HYPHEN_AT_END = 2
"""How PDFium marks a hyphen that ends a line."""
_INDIC_SIGN = re.compile(r"(?!\w)[\u0900-\u0963\u0971-\u0dff]")
_PRESENTATION = re.compile("[\u2f00-\u2fd5\uf900-\ufdff\ufe70-\ufefc]+")
"""Kangxi radicals, ligatures and Arabic letter shapes: glyphs that stand for ordinary letters."""
_LOOK_ALIKES = str.maketrans(
    "\uf0b7\uf0a7\uf0d8\uf0fc\uf0fe\uf0a8\xad⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳",
    "•••✓☒☐-民西见角贝车长门青韦页风飞食马骨鬼鱼鸟麦黄齐齿龙龟",
)
"""Word's bullets and boxes, a soft hyphen that is printed, and the radicals that Unicode maps to nothing."""
_SPACING_ACCENTS = dict(zip("´¨ˆ˜ˇ˘˚¸`", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0327\u0300", strict=True))


class _Glyph(NamedTuple):
    left: float
    right: float
    text: str


class TextLayer:
    def __init__(self, page: Any, layer: Any) -> None:
        self._layer = layer
        self.count: int = pdfium.FPDFText_CountChars(layer)
        self._matrix, self._x, self._y = pdfium.FS_MATRIX(), c_double(), c_double()
        self._name, self._flags = create_string_buffer(128), c_int()
        self._fonts: dict[bytes, tuple[bool, bool]] = {}
        sample = [index for index in range(0, self.count, self.count // 60 + 1) if self._is_printed(index)]
        turns = Counter(round(self._angle(index) / 90) % 4 for index in sample)
        self._turns = max(turns, key=turns.__getitem__, default=0)
        unmapped = sum(pdfium.FPDFText_HasUnicodeMapError(layer, index) == 1 for index in sample)
        self.garbled = len(sample) > 10 and unmapped > 0.7 * len(sample) and self._is_noise(sample)
        """Its fonts do not say which letters they draw."""
        objects = [pdfium.FPDFText_GetTextObject(layer, index) for index in sample]
        modes = [pdfium.FPDFTextObj_GetTextRenderMode(each) for each in objects]
        self.invisible = modes.count(pdfium.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes) / 2
        """As the text is that a scanner's own OCR lays over its picture."""
        turned = PdfMatrix(*((1, 0, 0, -1), (0, 1, 1, 0), (-1, 0, 0, 1), (0, -1, -1, 0))[self._turns])
        left, top, right, bottom = turned.on_rect(*page.get_bbox())
        self.width, self.height = right - left, bottom - top
        self.upright = turned.translate(-left, -top)
        """From the page's own coordinates to those of a `PaperSheet`."""
        self.aside = ""
        """What `words` found to run in another direction."""

    def words(self, strokes: list[Rule]) -> list[TextSpan]:
        """`strokes` are the level lines that may strike a word out."""
        layer, box = self._layer, pdfium.FS_RECTF()
        unicode, locate = pdfium.FPDFText_GetUnicode, pdfium.FPDFText_GetLooseCharBox
        a, c, e = self.upright.a, self.upright.c, self.upright.e
        words: list[TextSpan] = []
        glyphs: list[_Glyph] = []
        word: TextSpan | None = None
        spaced, band = True, (0.0, 0.0)
        for index in range(self.count):
            code = unicode(layer, index)
            text = "-" if code == _HYPHEN_AT_END else chr(min(code, 0x10FFFF))
            if text.isspace() or text < " ":
                if word and _INDIC_SIGN.match(glyphs[-1].text) and self._lies_before(index, index - 1):
                    word.right += 0.2 * word.size  # PDFium measures such a syllable short, and makes up a space
                else:
                    spaced = spaced or text not in "\r\n"  # and a line break after a superscript
                continue
            locate(layer, index, box)
            if a:
                left, right, across = a * box.left + e, a * box.right + e, (box.top, box.bottom)
            else:
                left, right, across = c * box.bottom + e, c * box.top + e, (box.left, box.right)
            if left > right:
                left, right = right, left
            near = word and not spaced and left - word.right < 0.2 * word.size and word.left - right < 0.2 * word.size
            if not (word and near and (across == band or self._continues(word, index))):
                if word:
                    words += _finished(word, glyphs, strokes)
                word, glyphs = self._start(index, left, right, spaced), []
                if not word:
                    self.aside += f" {text}" if spaced else text
                    spaced = False
                    continue
            glyphs.append(_Glyph(left, right, text))
            if right > word.right:
                word.right = right
            if left < word.left:
                word.left = left
            spaced, band = False, across
        self.aside = _letters(self.aside)
        return words + _finished(word, glyphs, strokes) if word else words

    def _start(self, index: int, left: float, right: float, spaced: bool) -> TextSpan | None:
        if abs((self._angle(index) - 90 * self._turns + 180) % 360 - 180) > 10:
            return None
        y, size = self._measure(index)
        self._name.value = b""
        pdfium.FPDFText_GetFontInfo(self._layer, index, self._name, len(self._name), self._flags)
        if (name := self._name.value) not in self._fonts:
            bold = bool(_BOLD.search(name) or self._flags.value & _FORCE_BOLD)
            self._fonts[name] = bold, bool(_MONO.search(name))
        moved = index > 0 and not (spaced and self._is_printed(index - 1))
        return TextSpan("", left, right, y, size, index + 1, *self._fonts[name], spaced, moved)

    def _continues(self, word: TextSpan, index: int) -> bool:
        y, size = self._measure(index)
        return abs(y - word.y) < 0.1 * size and 0.7 < size / word.size < 1.4

    def _measure(self, index: int) -> tuple[float, float]:
        """The baseline and the size as printed."""
        matrix, upright = self._matrix, self.upright
        pdfium.FPDFText_GetMatrix(self._layer, index, matrix)
        pdfium.FPDFText_GetCharOrigin(self._layer, index, self._x, self._y)
        size = abs(pdfium.FPDFText_GetFontSize(self._layer, index)) * math.hypot(matrix.c, matrix.d)
        return upright.b * self._x.value + upright.d * self._y.value + upright.f, round(size, 1) or 10.0

    def _angle(self, index: int) -> float:
        pdfium.FPDFText_GetMatrix(self._layer, index, self._matrix)
        return math.degrees(math.atan2(self._matrix.b, self._matrix.a))

    def _lies_before(self, index: int, other: int) -> bool:
        boxes = pdfium.FS_RECTF(), pdfium.FS_RECTF()
        for each, box in zip((index, other), boxes, strict=True):
            pdfium.FPDFText_GetLooseCharBox(self._layer, each, box)
        return bool(boxes[0].left < boxes[1].left - 1)

    def _is_printed(self, index: int) -> bool:
        return not pdfium.FPDFText_IsGenerated(self._layer, index)

    def _is_noise(self, sample: list[int]) -> bool:
        """Old TeX fonts name no letters either, but their codes are those of ASCII."""
        codes = [pdfium.FPDFText_GetUnicode(self._layer, index) for index in sample]
        return sum(ord("a") <= code <= ord("z") for code in codes) < 0.3 * len(codes)


def _finished(word: TextSpan, glyphs: list[_Glyph], strokes: list[Rule]) -> list[TextSpan]:
    """The word with its text, in pieces if a part is struck out."""
    word.text = "".join([glyph.text for glyph in glyphs])
    if not word.text.isascii():
        glyphs = _as_drawn(glyphs) if RIGHT_TO_LEFT.search(word.text) else _accented(glyphs)
        word.text = _letters("".join(glyph.text for glyph in glyphs))
    low, high = bisect(strokes, (word.y - 0.45 * word.size,)), bisect(strokes, (word.y - 0.15 * word.size,))
    through = [rule for rule in strokes[low:high] if rule.start < word.right and rule.end > word.left]
    if not through:
        return [word]
    pieces: list[TextSpan] = []
    for struck, group in groupby(glyphs, lambda g: any(r.start < (g.left + g.right) / 2 < r.end for r in through)):
        part = list(group)
        text, spaced = _letters("".join(glyph.text for glyph in part)), word.spaced and not pieces
        pieces.append(replace(word, text=text, left=part[0].left, right=part[-1].right, struck=struck, spaced=spaced))
    return pieces


def _as_drawn(glyphs: list[_Glyph]) -> list[_Glyph]:
    """From left to right, whatever order the file or PDFium gave them. `direction` turns whole lines round."""
    letters: list[_Glyph] = []
    marks = [glyph for glyph in glyphs if unicodedata.combining(glyph.text)]
    for glyph in sorted((glyph for glyph in glyphs if glyph not in marks), key=lambda glyph: glyph.left + glyph.right):
        letters.append(glyph._replace(text=_letters(glyph.text)[::-1]))
    for mark in marks if letters else ():
        at = min(range(len(letters)), key=lambda at: abs(sum(letters[at][:2]) - sum(mark[:2])))
        letters[at] = letters[at]._replace(text=mark.text + letters[at].text)
    return letters or glyphs


def _accented(glyphs: list[_Glyph]) -> list[_Glyph]:
    """TeX prints an accent and a letter on top of each other."""
    letters: list[_Glyph] = []
    for glyph in glyphs:
        if letters and letters[-1].right - glyph.left > 0.5 * (glyph.right - glyph.left):
            accent, letter = (glyph, letters[-1]) if glyph.text in _SPACING_ACCENTS else (letters[-1], glyph)
            if accent.text in _SPACING_ACCENTS and letter.text.isalpha():
                text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + _SPACING_ACCENTS[accent.text])
                letters[-1] = letter._replace(text=text)
                continue
        letters.append(glyph)
    return letters


def _letters(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LOOK_ALIKES)
    return _PRESENTATION.sub(lambda glyphs: unicodedata.normalize("NFKC", glyphs[0]), text)

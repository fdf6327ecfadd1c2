"""A picture to the words on it, by RapidOCR, whose models come in its package and run on this machine."""

import cmath
import math
import re
from functools import cache
from importlib.resources import files
from statistics import median
from typing import Any, NamedTuple

from adapters.formats.pdf.page import PaperSheet, TextSpan
from adapters.formats.worker import more_time
from orchestrator.errors import Unreadable

SIDE = 2_000
"""The longer side of a page in pixels: 170 dots an inch."""
_POINTS = 800
"""The same in points, which the layout's distances are meant for."""
_SURE = 0.85
_LEGIBLE = 0.7
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}


class _Found(NamedTuple):
    text: str
    score: float
    corners: list[list[float]]
    """Clockwise from the top left."""

    @property
    def width(self) -> float:
        return math.dist(*self.corners[:2])

    @property
    def height(self) -> float:
        return math.dist(*self.corners[1:3])

    @property
    def centre(self) -> complex:
        return sum(complex(*corner) for corner in self.corners) / 4

    @property
    def length(self) -> float:
        """In squares of the line's height."""
        return max(self.width, self.height) / max(1.0, min(self.width, self.height))


def recognise(image: Any) -> PaperSheet | None:
    """Takes a Pillow image that may lie askew, on its side or upside down. None if its text cannot be read."""
    image = image.convert("RGB")
    found = _find(image)
    if sum(len(each.text) * (1 if each.height > 1.5 * each.width else -1) for each in found) > 0:
        found = _find(image := image.rotate(90, expand=True))
    if _confidence(found) < _SURE:
        found = max(found, _find(image.rotate(180)), key=_confidence)
    if _confidence(found) < _LEGIBLE:
        return None if sum(each.length for each in found) > 20 else PaperSheet([], _POINTS, ocr=True)
    scale = _POINTS / max(image.size)
    return PaperSheet(_words([each for each in found if each.score > _LEGIBLE], scale), scale * image.height, ocr=True)


@cache
def _engine() -> Any:
    try:
        import onnxruntime
        from rapidocr import RapidOCR
    except ImportError as error:
        raise Unreadable(f"OCR could not be loaded ({error})", may_pass=True) from error

    onnxruntime.disable_telemetry_events()
    # Given its models' paths, it never tries to download them.
    paths = {f"{step}.model_path": str(files("rapidocr") / "models" / name) for step, name in _MODELS.items()}
    options = {"Global.use_cls": False, "Global.text_score": 0.0, "Global.log_level": "critical"}
    # Lines are found well enough in a smaller picture, and a batch pads each line to the longest.
    return RapidOCR(
        params=paths | options | {"Det.limit_type": "max", "Det.limit_side_len": 1280, "Rec.rec_batch_num": 1}
    )


def _find(image: Any) -> list[_Found]:
    more_time()
    result = _engine()(image)
    if not getattr(result, "txts", None):
        return []
    found = (_Found(*each) for each in zip(result.txts, result.scores, result.boxes.tolist(), strict=True))
    return [each._replace(score=0) if _is_misread(each) else each for each in found]


def _is_misread(line: _Found) -> bool:
    """Of an unknown script it reads the digits, and of Greek the letters of formulas, and is sure of them."""
    letters = line.text.replace(" ", "")
    return len(letters) <= 0.5 * line.length - 1 or len(re.findall("[α-ω]", letters)) > max(3, len(letters) / 2)


def _confidence(found: list[_Found]) -> float:
    return sum(each.score * each.length for each in found) / sum(each.length for each in found) if found else 1.0


def _skew(found: list[_Found]) -> float:
    """Long lines show it themselves. The box of a short word does not, so in a table the next cell shows it."""
    angles = [cmath.phase(complex(*each.corners[1]) - complex(*each.corners[0])) for each in found if each.length > 12]
    if len(angles) < 3:
        centres = [each.centre for each in found[:200]]
        for centre in centres:
            steps = [other - centre for other in centres if other != centre and abs(cmath.phase(other - centre)) < 0.1]
            angles += [cmath.phase(min(steps, key=abs))] if steps else []
    return median(angles or [0.0])


def _words(found: list[_Found], scale: float) -> list[TextSpan]:
    if not found:
        return []
    skew = _skew(found)
    usual = median(each.height for each in found)
    words = []
    for each in found:
        centre = each.centre * cmath.rect(scale, -skew)
        x, y = centre.real, centre.imag
        # A box is as high as its letters happen to be, and has a margin.
        size = round(0.75 * scale * (each.height if each.height > 1.4 * usual else usual), 1)
        half = max(1.0, scale * each.width - 0.4 * size) / 2
        words.append(TextSpan(" ".join(each.text.split()), x - half, x + half, y + 0.3 * size, size))
    return words

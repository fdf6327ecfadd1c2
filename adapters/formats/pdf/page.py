"""What is on a page, typed or scanned. Lengths are in points from the top left corner, with the text upright."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from adapters.formats.tables import Cell

Column = tuple[float, float]
"""Its left and right edge."""
Grid = list[dict[int, Cell]]


@dataclass(slots=True)
class TextSpan:
    """Text on one baseline: a word at first, and later all the words up to a wide gap."""

    text: str
    left: float
    right: float
    y: float
    """The baseline."""
    size: float
    order: int = 0
    """Its place in the file, which is mostly the order in which it was written. Zero in a scan."""
    bold: bool = False
    mono: bool = False
    spaced: bool = True
    """Whether a space comes before it."""
    moved: bool = False
    """The gap before it is no space that was typed: the pen was moved, as to the next cell."""
    struck: bool = False
    shift: int = 0
    """Above zero for a superscript, and below for a subscript."""
    led: bool = False
    """A row of dots leads to it."""
    table: "Table | None" = None
    """A ruled table stands among the lines as one span with no text."""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def overlapped(self, columns: Sequence[Column]) -> list[int]:
        return [at for at, (left, right) in enumerate(columns) if self.left < right and self.right > left]

    def nearest(self, columns: Sequence[Column]) -> int:
        distances = [max(left, self.left) - min(right, self.right) for left, right in columns]
        return distances.index(min(distances))


Line = list[TextSpan]
"""From left to right."""


class Rule(NamedTuple):
    """A drawn line. A level one lies `at` a height, and an upright one `at` a distance from the left."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class Table:
    rows: Grid
    """Headers that the layout shows to be such are marked."""
    columns: list[Column]
    caption: str = ""


@dataclass(slots=True)
class PaperSheet:
    """A page as it is drawn."""

    words: list[TextSpan]
    height: float
    level: list[Rule] = field(default_factory=list)
    upright: list[Rule] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    """Text outside the flow: stamps, and whatever runs up the margin."""
    label: str = ""
    """The number printed on it."""
    ocr: bool = False
    pictured: float = 0.0
    """The share of it that pictures cover."""


def usual_size(spans: Iterable[TextSpan]) -> float:
    sizes: Counter[float] = Counter()
    for span in spans:
        sizes[span.size] += len(span.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def is_bold(spans: Sequence[TextSpan]) -> bool:
    return all(span.bold for span in spans if any(map(str.isalnum, span.text)))

"""Slides to blocks, in the order that a reader takes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from adapters.formats.office.package import Package
from orchestrator.ports.format import Parsed
from orchestrator.text.passages import Block, shorten


@dataclass(frozen=True, slots=True)
class SlideShape:
    blocks: Sequence[Block]
    left: float = 0
    top: float = 0
    width: float = 0
    height: float = 0


@dataclass
class Slide:
    title: str = ""
    shapes: list[SlideShape] = field(default_factory=list)
    notes: str = ""
    hidden: bool = False


def read_slides(slides: Sequence[Slide], package: Package) -> Parsed:
    """Slides that the show skips are named, and not quoted."""
    blocks, skipped = [], []
    for number, slide in enumerate(slides, 1):
        content = in_reading_order(slide.shapes)
        content += [Block(f"Notes: {slide.notes}")] if slide.notes else []
        if slide.hidden:
            skipped.append(str(number))
            blocks += [Block(block.text, "hidden") for block in (Block(slide.title), *content)]
            continue
        # A slide's title is often its claim, so it can be quoted too. Bold lines do not divide a slide.
        title = [Block(slide.title, "label")] if slide.title else []
        body = (replace(each, kind="text", level=0) if each.kind in ("label", "heading") else each for each in content)
        blocks += [replace(block, place=f"slide {number}") for block in (Block("", "rule"), *title, *body)]
    named = f"slide{'s' * (len(skipped) > 1)} {shorten(', '.join(skipped), 100)}"
    notes = [f"the hidden {named} went unread; unhide what is to be searched"] if skipped else []
    saved_title, date = package.properties()  # often that of the deck which this one was copied from
    return Parsed(
        blocks, next((slide.title for slide in slides[:1] if not slide.hidden), "") or saved_title, date, notes
    )


def in_reading_order(shapes: Iterable[SlideShape]) -> list[Block]:
    """A file lists shapes as they were drawn. They are cut apart at the widest gap, and so on within each part."""
    blocks: list[Block] = []
    pending = [[shape for shape in shapes if any(block.text for block in shape.blocks)]]
    while pending:
        part = pending.pop()
        halves = _halves(part) if 1 < len(part) <= 200 else None
        if halves:
            pending += reversed(halves)
        else:
            blocks += [block for shape in sorted(part, key=lambda it: (it.top, it.left)) for block in shape.blocks]
    return blocks


def _halves(shapes: list[SlideShape]) -> tuple[list[SlideShape], list[SlideShape]] | None:
    down = sorted(shapes, key=lambda shape: shape.top)
    across = sorted(shapes, key=lambda shape: shape.left)
    row_gap, row = _widest_gap([(shape.top, shape.height) for shape in down])
    column_gap, column = _widest_gap([(shape.left, shape.width) for shape in across])
    # Three or more lines that each cross the gap are a table drawn with text boxes, and are read line by line.
    tops = [
        [round(shape.top / (shape.height or 1) * 2) for shape in side] for side in (across[:column], across[column:])
    ]
    lines = len(set(tops[0])) > 2 and set(tops[0]) == set(tops[1])
    if column and (not row or (column_gap > row_gap and not lines)):
        return across[:column], across[column:]
    return (down[:row], down[row:]) if row else None


def _widest_gap(extents: list[tuple[float, float]]) -> tuple[float, int]:
    """Its width, and how many extents lie before it. Boxes may overlap a little, as their text does not fill them."""
    widest, end = (0.0, 0), extents[0][0]
    for index, (start, size) in enumerate(extents):
        if index and start + size / 20 - end > widest[0]:
            widest = start + size / 20 - end, index
        end = max(end, start + size * 0.95)
    return widest

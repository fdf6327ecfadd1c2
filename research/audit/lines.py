"""Print lines of text, each made inert, and wrapped and coloured for a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import typer

from research.render.text import one_line

Tone = Literal["", "title", "dim", "good", "warn", "bad"]
_STYLES: dict[Tone, dict[str, Any]] = {
    "title": {"bold": True},
    "dim": {"dim": True},
    "good": {"fg": "green"},
    "warn": {"fg": "yellow"},
    "bad": {"fg": "red"},
}


class Line(NamedTuple):
    text: str = ""
    depth: int = 0
    tone: Tone = ""
    label: str = ""
    """Words of our own before the text, whose spacing is kept."""


def show(lines: Iterable[Line]) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 0
    for line in lines:
        head = "  " * line.depth + line.label
        text = head + one_line(line.text)
        if width and len(text) > width:
            hang = " " * min(len(head) + (0 if line.label else 2), width // 2)
            text = textwrap.fill(text, width, subsequent_indent=hang, break_long_words=False, break_on_hyphens=False)
        print(typer.style(text, **_STYLES[line.tone]) if width and line.tone else text.rstrip())

"""Text with no markup to blocks."""

import re
from collections.abc import Sequence
from textwrap import dedent

from adapters.formats.decoding import text_of
from adapters.formats.walls import unwalled
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_ITEM = r"(?:[-*+•◦▪‣–]|\(?\d{1,3}[.)]|\(?[a-z]\)) "
_WIDE = "\u2e80"
"""Scripts from here on put no space between words, and so none where a line was wrapped."""


def read(file: RawFile) -> Parsed:
    return unwalled(file, text := text_of(file), Parsed(read_plain(text)))


def read_plain(text: str) -> list[Block]:
    blocks: list[Block] = []
    ranks: dict[str, int] = {}
    for paragraph in re.split(r"\n(?:[^\S\n]*+\n)+", text):
        lines = [line for line in paragraph.splitlines() if line.strip()]
        if len(lines) > 1 and is_rule(lines[1]) and abs(len(lines[1].strip()) - len(lines[0].strip())) < 10:
            blocks.append(Block(lines[0].strip(), "heading", ranks.setdefault(lines[1].strip()[0], len(ranks) + 1)))
            lines = lines[2:]
        if _is_laid_out(lines):
            blocks.append(Block(dedent("\n".join(line.rstrip() for line in lines)), "code"))
        else:
            blocks += unwrap([line for line in lines if not is_rule(line)])
    return blocks


def is_rule(line: str) -> bool:
    """A row of one punctuation mark."""
    line = line.strip()
    return len(line) >= 3 and line[0] in "=-~^\"'`#*+_:." and not line.strip(line[0])


def _is_laid_out(lines: list[str]) -> bool:
    """Columns or code, whose spacing means something."""
    lines = lines[:100]
    return sum(bool(re.search(r"\S(?:\t|   )|[{};]$", line.rstrip())) for line in lines) * 2 > len(lines) > 1


def unwrap(lines: Sequence[str]) -> list[Block]:
    """Join lines that were broken only because they reached the margin."""
    lines = [" ".join(words) for line in lines if (words := line.split())]
    if not lines:
        return []
    margin = sorted(map(len, lines))[len(lines) * 4 // 5]
    paragraphs: list[list[str]] = []
    before = ""
    for line in lines:
        if not before or not _runs_on(before, line, margin):
            paragraphs.append([line])
        else:
            paragraphs[-1].append(line if before[-1] >= _WIDE and line[0] >= _WIDE else f" {line}")
        before = line
    return [Block("".join(parts), "item" if is_item(parts[0]) else "text") for parts in paragraphs]


def is_item(line: str) -> bool:
    return bool(re.match(_ITEM, line))


def _runs_on(before: str, line: str, margin: int) -> bool:
    if len(before) < 15 or is_item(line):
        return False
    if before[-1] >= _WIDE:
        return len(before) >= 0.8 * margin
    if line[0].islower() and before[-1] not in ".;:{}" and len(before) >= 25:
        return True
    # A break after a sentence does no harm, and there may be a heading next. Figures end the rows of a table.
    if before[-1] in ".!?:" or (before[-1].isdigit() and line[-1].isdigit()) or re.match(r"[\w ]{2,25}: ", line):
        return False
    return 30 <= margin <= 200 and len(before) + len(line.partition(" ")[0]) >= 0.85 * margin

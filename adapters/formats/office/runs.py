"""A paragraph's runs as one text, with the formatting that changes what is said spelled out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from orchestrator.text.passages import Block

_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


class RunStyle(NamedTuple):
    bold: bool = False
    struck: bool = False
    hidden: bool = False
    shift: int = 0
    """Above zero for a superscript, and below for a subscript."""


PLAIN = RunStyle()
Run = tuple[str, RunStyle]


def spelled(runs: Iterable[Run]) -> str:
    """10 to the 6th is not 106, and a price struck out is not the price."""
    pieces = [""]
    shown = (run for run in runs if run[0] and not run[1].hidden)
    for (struck, shift), group in groupby(shown, key=lambda run: (run[1].struck, run[1].shift)):
        text = "".join(text for text, _ in group)
        if struck and text.strip():
            text = text.replace(text.strip(), f"~~{text.strip()}~~")
        elif shift:
            text = _shifted(text, pieces[-1][-5:], shift)
        pieces.append(text)
    return "".join(pieces)


def tidy(text: str) -> str:
    return "\n".join(" ".join(words) for line in text.split("\n") if (words := line.split()))


def is_bold(runs: Iterable[Run]) -> bool:
    return all(look.bold for text, look in runs if text.strip() and not look.hidden)


def hidden_blocks(runs: Iterable[Run]) -> list[Block]:
    text = " ".join("".join(text for text, look in runs if look.hidden).split())
    return [Block(text, "hidden")] if text else []


def paragraph(runs: Sequence[Run], *, level: int = 0, number: str | None = None, nested: bool = False) -> Block:
    """`level` is a heading's. `number` is a list item's, and empty for a bullet."""
    text = tidy(spelled(runs))
    if text and number:
        text = f"{number} {text}"
    if level:
        return Block(text, "heading", level)
    if number != "" and len(text) < 120 and is_bold(runs) and not text.endswith((":", ".", "!", ",")):
        return Block(text, "label")
    if number is None or not text:
        return Block(text)
    clause = re.search(r"\d\.\d", number)  # it says for itself where it stands
    return Block(f"{'  ' * (nested and not clause)}{'' if number else '• '}{text}", "item")


def add_section(document: list[Block], name: str, blocks: Iterable[Block]) -> None:
    """For what stands apart from the running text. As the only heading, its name would be taken for the title."""
    filled = [block for block in blocks if block.text]
    if filled and any(block.kind == "heading" for block in document):
        document += (Block(name, "heading", 1), *filled)
    else:
        document += (Block("", "rule"), *(replace(block, place=name) for block in filled))


def one_line(blocks: Iterable[Block]) -> str:
    return " ".join(" ".join(block.text for block in blocks).split())


def _shifted(text: str, before: str, shift: int) -> str:
    after_digit = before[-1:].isdigit()
    if shift < 0:
        return f"_{text}" if after_digit and text[0].isdigit() else text
    if not re.fullmatch(r"[-−+]?\d[\d.,–-]*\s*", text):
        return f"^{text}" if after_digit and re.fullmatch(r"[-−+]?[a-df-z]\s*", text) else text
    if re.search(r"(?<![^\W\d])[^\W\d]{1,2}$", before):  # a unit or a variable
        return text.translate(_RAISED)
    return f"^{text}" if before[-1:].strip() else text

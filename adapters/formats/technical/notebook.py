"""A Jupyter notebook: its text, its code and what the code printed."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from adapters.formats.decoding import text_of
from adapters.formats.html import read_html
from adapters.formats.limits import MAX_BYTES
from adapters.formats.markdown import read_markdown
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_MAX_OUTPUT = 20_000
"""Characters. More is a training log or a dump of data."""


def read(file: RawFile) -> Parsed:
    try:
        notebook = json.loads(text_of(file, MAX_BYTES), strict=False)  # most of its size is pictures
        cells = notebook.get("cells") or [cell for sheet in notebook.get("worksheets", ()) for cell in sheet["cells"]]
    except (ValueError, AttributeError) as error:
        raise Unreadable("the notebook is damaged or cut short; open it in Jupyter and save it again") from error
    blocks: list[Block] = []
    notes: list[str] = []
    for number, cell in enumerate(cells, 1):
        source = _text(cell.get("source") or cell.get("input"))
        if cell.get("cell_type") == "code":
            read = [Block(source.strip("\n"), "code"), *_outputs(cell, number, notes)]
        else:
            read = read_markdown(source)
        blocks += [replace(block, place=f"cell {number}", anchor="") for block in read]
    return Parsed(blocks, notes=notes)


def _outputs(cell: dict[str, Any], number: int, notes: list[str]) -> Iterator[Block]:
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
        text = _text(data.get("text/plain") or output.get("text") or error)
        if "<table" in (table := _text(data.get("text/html"))):
            yield from read_html(table)[1]
        elif "text/markdown" in data:
            yield from read_markdown(_text(data["text/markdown"]))
        elif not any(kind.startswith("image/") for kind in data):  # a picture's text is only "<Figure size …>"
            if len(text) > _MAX_OUTPUT:
                notes.append(f"the middle of the long output of cell {number} went unread; save it as a log file")
                text = f"{text[: _MAX_OUTPUT // 2]}\n…\n{text[-_MAX_OUTPUT // 2 :]}"
            yield Block("\n".join(line.rpartition("\r")[2] for line in text.replace("\r\n", "\n").split("\n")), "code")


def _text(lines: str | list[str] | None) -> str:
    return "".join(lines or "").encode(errors="replace").decode().rstrip()

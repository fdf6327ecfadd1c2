"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pydantic_core import from_json

from orchestrator.errors import BadInput
from research.batch.forms.table import InputRow, InputTable
from research.batch.forms.text import lines_of


def read(table: InputTable, encoding: str | None) -> Iterator[InputRow]:
    lines = 0
    for number, line in enumerate(lines_of(table, encoding), 1):
        if not line.strip():
            continue
        lines += 1
        try:
            cells, problem = from_json(line), "it is not a JSON object"
        except ValueError as error:
            cells, problem = None, f"it is not JSON: {str(error).replace('line 1 ', '')}"
        if not isinstance(cells, dict):
            yield InputRow(f"line {number}", {}, problem)
            continue
        for key in cells:
            if key not in table.columns:
                table.add_column(key, key)
        yield InputRow(f"line {number}", cells)
    if lines and not table.columns:
        raise BadInput(f'{table.path} is not JSON Lines, which has one whole object a line: {{"question": "…"}}')
    if not table.is_header(table.columns):
        raise table.missing_column([list(table.columns)])


def write(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    # Some readers take these for the end of a line.
    escapes = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(json.dumps(row, ensure_ascii=False).translate(escapes) + "\n" for row in rows)

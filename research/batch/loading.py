"""Read a batch's input. What is wrong with the whole is refused here; what is wrong with one row stays with it."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from orchestrator.errors import BadInput
from orchestrator.model.settings import Settings
from research.batch.forms import read_table
from research.batch.forms.cells import name_key, text_of
from research.batch.rows import Row, Rows, key_of
from research.batch.template import FILLED, NOT_FILLED, Template, refuse_fields
from research.config.question_file import Layer, read_layer, settle
from research.runs import without_credentials

QUESTION_FILES = (".yaml", ".yml")
TELL_EVERY = 25_000
"""Rows: a few seconds of reading."""
Tell = Callable[[str], None]


def load(
    inputs: Sequence[Path],
    config: Sequence[Layer],
    tell: Tell,
    *,
    encoding: str | None,
    sheet: str | None,
    names: Mapping[str, str] | None = None,
) -> Rows:
    if all(path.is_dir() or path.suffix.lower() in QUESTION_FILES for path in inputs):
        if names:
            raise BadInput("--column needs a table: question files have no columns.")
        rows = _from_question_files(inputs, config)
    elif len(inputs) > 1:
        raise BadInput("Give one table, or any number of question files.")
    else:
        rows = _from_table(inputs[0], Template(config), tell, encoding, sheet, names or {})
    if not rows.count:
        raise BadInput(f"{rows.name} holds no questions.")
    return rows


def id_of(cells: dict[str, object]) -> str:
    return next((text_of(cell).strip() for name, cell in cells.items() if name_key(name) == "id"), "")


def check_names(names: Mapping[str, str], known: Sequence[str]) -> None:
    ours = dict.fromkeys(map(name_key, known))
    if unknown := [name for name in names if name not in ours]:
        raise BadInput(f"--column: '{unknown[0]}' is not one of this batch's columns: {', '.join(ours)}.")


def _renamed(cells: Mapping[str, object], names: Mapping[str, str]) -> dict[str, object]:
    keyed = {name_key(name): cell for name, cell in cells.items()}
    return keyed | {ours: keyed.get(name_key(theirs)) for ours, theirs in names.items()}


def _from_table(
    path: Path, template: Template, tell: Tell, encoding: str | None, sheet: str | None, names: Mapping[str, str]
) -> Rows:
    check_names(names, ("id", *template.columns))
    asking = tuple(names.get(name_key(name), name) for name in template.columns)
    table = read_table(path, tuple(dict.fromkeys((*asking, *names.values()))), encoding=encoding, sheet=sheet)
    rows = Rows(str(path), template.base)
    for record in table.records:
        cells = _renamed(record.cells, names) if names else record.cells
        row_id = id_of(cells)
        try:
            if record.problem:
                raise BadInput(f"{record.problem}.")
            row = askable(rows, record.place, row_id, record.cells, template.own(cells))
        except BadInput as error:
            row = Row(record.place, row_id, record.cells, problem=f"{path.name}, {record.place}: {error}")
        rows.add(row)
        if rows.count % TELL_EVERY == 0:
            tell(f"Checked {rows.count:,} rows of {path.name}.")
    rows.columns, rows.delimiter = table.columns, table.delimiter
    rows.asking, rows.makes_question = asking, template.makes_question or "question" in names
    for note in table.notes:
        tell(note)
    return rows


def _from_question_files(inputs: Sequence[Path], config: Sequence[Layer]) -> Rows:
    """A file's id is its path from the folder that holds them all."""
    if missing := [path for path in inputs if not path.exists()]:
        raise BadInput(f"There is no file or folder {missing[0]}.")
    refuse_fields(config, FILLED + NOT_FILLED, "since question files have no columns")
    configs = {layer.path.resolve() for layer in config if layer.path}
    top = os.path.commonpath([path.resolve() if path.is_dir() else path.parent.resolve() for path in inputs])
    rows = Rows(str(inputs[0]), Settings(question="?"))
    rows.columns, rows.makes_question = {"id": "id"}, True
    for path in inputs:
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            if file.suffix.lower() not in QUESTION_FILES or file.name.startswith(".") or file.resolve() in configs:
                continue
            name = (file.parent.resolve() / file.name).relative_to(top).as_posix()
            try:
                row = askable(rows, str(file), name, {"id": name}, dict(settle([*config, read_layer(file)])))
            except BadInput as error:
                row = Row(str(file), name, {"id": name}, problem=str(error))
            rows.add(row)
    return rows


def askable(rows: Rows, place: str, row_id: str, cells: dict[str, object], own: dict[str, Any]) -> Row:
    settings, _ = without_credentials(rows.base.model_copy(update=own))
    return Row(place, row_id, cells, own, key_of(row_id, settings))

"""The forms that a table of questions or answers comes in, each read and written a row at a time."""

from itertools import islice
from pathlib import Path

from orchestrator.errors import BadInput
from research.batch.forms import delimited, jsonl, workbook
from research.batch.forms.table import MAX_ROWS, InputTable, Wanted

JSONL = (".jsonl", ".ndjson", ".json")
DELIMITED = (".csv", ".tsv", ".txt")
XLSX = (".xlsx", ".xlsm")


def read_table(path: Path, wanted: Wanted, *, encoding: str | None = None, sheet: str | None = None) -> InputTable:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise BadInput(f"There is no file {path}.")
    if suffix not in (*JSONL, *DELIMITED, *XLSX):
        raise BadInput(f"{path} is not a .csv, .tsv, .xlsx or .jsonl file. Save it as one of those.")
    table = InputTable(path, wanted)
    if suffix in XLSX:
        table.records = workbook.read(table, sheet)
        return table
    read = jsonl.read if suffix in JSONL else delimited.read
    # Counting rows is a hundred times quicker than making questions of them.
    if next(islice(read(InputTable(path, wanted), encoding), MAX_ROWS, None), None):
        raise BadInput(f"{path} has more than {MAX_ROWS:,} rows. Split it.")
    table.records = read(table, encoding)
    return table

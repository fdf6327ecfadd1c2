"""The forms that a table of questions or answers comes in, each read and written a row at a time."""

from pathlib import Path

from orchestrator.errors import BadInput
from research.batch.forms import delimited, jsonl, workbook
from research.batch.forms.table import MAX_FILE_BYTES, Table, Wanted

JSONL = (".jsonl", ".ndjson", ".json")
DELIMITED = (".csv", ".tsv", ".txt")
XLSX = (".xlsx", ".xlsm")


def read_table(path: Path, wanted: Wanted, *, encoding: str | None = None, sheet: str | None = None) -> Table:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise BadInput(f"There is no file {path}.")
    if suffix not in (*JSONL, *DELIMITED, *XLSX):
        raise BadInput(f"{path} is not a .csv, .tsv, .xlsx or .jsonl file. Save it as one of those.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadInput(f"{path} is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")
    table = Table(path, wanted)
    if suffix in XLSX:
        table.records = workbook.read(table, sheet)
    else:
        table.records = (jsonl if suffix in JSONL else delimited).read(table, encoding)
    return table

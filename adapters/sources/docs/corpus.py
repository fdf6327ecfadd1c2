"""A JSONL file of {id, title, text}, read as one document a line."""

import hashlib
import json
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO
from urllib.parse import quote

from adapters.formats.decoding import as_text
from adapters.formats.limits import MAX_CHARACTERS, TOO_MUCH_TEXT
from adapters.formats.parse import MAX_TITLE
from orchestrator.errors import Unreadable
from orchestrator.model.document import Document
from orchestrator.ports.index import File, IndexEntry, Skipped, Update
from orchestrator.text.passages import cut_text, shorten

_ARRAY = "it is a JSON array; write one object on each line, with no brackets or commas between them"
_BATCH_PASSAGES = 500
MAX_BAD_LINES = 1000
"""That are named. A file that begins with as many is no corpus, and is read no further."""


def read_corpus(file: File, stream: BinaryIO) -> Iterator[Update]:
    """In batches, so that a long file is committed as it goes. Only its ids are held in memory."""
    first_lines: dict[str, int] = {}
    entries: list[IndexEntry] = []
    skipped: list[Skipped] = []
    passages, bad, array = 0, 0, False
    for number, line in _lines(stream):
        try:
            entry = _entry(file.path, line, number)
            if (first := first_lines.setdefault(entry.id, number)) != number:
                raise Unreadable(f"its id is that of line {first}")
        except Unreadable as error:
            array = array if bad else line.lstrip("\ufeff \t").startswith("[")
            if (bad := bad + 1) <= MAX_BAD_LINES:
                skipped.append(Skipped(file.path, str(error), number))
            elif not first_lines:
                break
            continue
        entries.append(entry)
        if (passages := passages + len(entry.document.passages)) >= _BATCH_PASSAGES:
            yield Update(file, tuple(entries), last=False)
            entries, passages = [], 0
    if not first_lines:
        reason = f"no line is a document (line {skipped[0].line}: {skipped[0].reason})" if skipped else "it is empty"
        skipped = [Skipped(file.path, _ARRAY if array else reason)]
    elif bad > MAX_BAD_LINES:
        skipped.append(Skipped(file.path, f"{bad:,} lines gave no document; the first {MAX_BAD_LINES:,} are named"))
    yield Update(file, tuple(entries), tuple(skipped))


def _lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """Those that hold something, with their numbers. One that is too long is cut just past the limit."""
    with as_text(stream) as text:
        read = partial(text.readline, MAX_CHARACTERS + 1)
        for number, line in enumerate(iter(read, ""), 1):
            rest = line
            while rest and not rest.endswith("\n"):
                rest = read()
            if line.strip("\ufeff \t\n\xa0"):
                yield number, line


def _entry(path: str, line: str, number: int) -> IndexEntry:
    if len(line) > MAX_CHARACTERS:
        raise Unreadable(TOO_MUCH_TEXT)
    line = line.strip().lstrip("\ufeff")  # files joined end to end keep each one's BOM
    try:
        # Numbers stay as they were typed: an id of 1.10 is not 1.1.
        record = json.loads(line, strict=False, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not JSON ({getattr(error, 'msg', 'nested too deeply')})") from error
    if not isinstance(record, dict):
        raise Unreadable("it is not a JSON object")
    fields = {key.strip().lower(): value for key, value in record.items()}
    name, title, text = (_field(fields, key) for key in ("id", "title", "text"))
    if not (passages := cut_text(text)):
        raise Unreadable("it has no 'text'")
    name = name or _field(fields, "_id") or f"{path}:{number}"
    digest = hashlib.sha256(f"{title}\n{text}".encode()).hexdigest()
    return IndexEntry(name, f"{quote(path)}#{quote(name)}", digest, Document(shorten(title, MAX_TITLE), passages))


def _field(fields: dict[str, object], key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str | None):
        raise Unreadable(f"its '{key}' is not a string")
    return (value or "").strip().encode(errors="replace").decode()  # JSON can hold half of a surrogate pair

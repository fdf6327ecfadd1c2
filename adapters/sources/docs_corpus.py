"""A JSONL file of {id, title, text}, read as one document a line."""

import hashlib
import json
import re
from collections.abc import Iterator
from urllib.parse import quote

from adapters.parsing.decoding import decode
from adapters.parsing.formats import MAX_TITLE
from adapters.parsing.limits import MAX_CHARACTERS
from orchestrator.document import Document
from orchestrator.errors import Unreadable
from orchestrator.passages import cut_text, shorten
from orchestrator.ports.index import Entry, File, Skipped, Update

_BATCH = 500
_MAX_BAD_LINES = 1000


def read_corpus(file: File, data: bytes) -> Iterator[Update]:
    """In batches, so that a long file is committed as it goes."""
    text = decode(data)
    lines: dict[str, int] = {}
    entries: list[Entry] = []
    skipped: list[Skipped] = []
    for number, match in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", text), 1):
        if not (line := match[1].strip().lstrip("\ufeff")):  # files joined end to end keep each one's BOM
            continue
        try:
            entry = _entry(file.path, line, number)
            if (first := lines.setdefault(entry.id, number)) != number:
                raise Unreadable(f"its id is that of line {first}")
            entries.append(entry)
        except Unreadable as error:
            skipped.append(Skipped(file.path, str(error), number))
        if len(entries) == _BATCH:
            yield Update(file, tuple(entries), last=False)
            entries = []
        if len(skipped) == _MAX_BAD_LINES and not lines:
            break
    if not lines:
        reason = f"no line is a document (line {skipped[0].line}: {skipped[0].reason})" if skipped else "it is empty"
        if skipped and text[:1000].lstrip().startswith("["):
            reason = "it is a JSON array; write one object on each line, with no brackets or commas between them"
        skipped = [Skipped(file.path, reason)]
    yield Update(file, tuple(entries), tuple(skipped))


def _entry(path: str, line: str, number: int) -> Entry:
    if len(line) > MAX_CHARACTERS:
        raise Unreadable(f"it holds more than {MAX_CHARACTERS:,} characters")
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
    return Entry(name, f"{quote(path)}#{quote(name)}", digest, Document(shorten(title, MAX_TITLE), passages))


def _field(fields: dict[str, object], key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str | None):
        raise Unreadable(f"its '{key}' is not a string")
    return (value or "").strip().encode(errors="replace").decode()  # JSON can hold half of a surrogate pair

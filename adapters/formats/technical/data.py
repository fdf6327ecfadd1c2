"""JSON and XML. A record reads as a table's row does, so that each value stands beside its name."""

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from adapters.formats.decoding import text_of
from adapters.formats.limits import MAX_XML_TAGS
from adapters.formats.technical.code import read_code
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block, shorten

_ROW = 600
"""A larger value is divided, and its name goes into the place of its parts."""
_NAMES = ("name", "title", "question", "label", "id", "key")
_TEXT = ""
"""The key of an element's own words, which need no name."""
_PARAGRAPHS = frozenset(("p", "para", "simpara", "programlisting", "screen"))


def read_json(file: RawFile) -> Parsed:
    text = text_of(file)
    try:
        value = json.loads(text, strict=False, parse_int=str, parse_float=str, parse_constant=str)  # 1.10 is not 1.1
    except ValueError:  # with comments, or a record on each line: people still read it
        return Parsed(read_code(text))
    return Parsed(list(_blocks(value, ())))


def read_xml(file: RawFile) -> Parsed:
    text = text_of(file).lstrip()
    if text.count("<") > MAX_XML_TAGS:
        raise Unreadable(f"it has more than {MAX_XML_TAGS:,} XML tags; split it")
    try:
        # Entities can multiply a file's size, so one that declares its own is read as it is written.
        root = None if "<!ENTITY" in text else fromstring(re.sub(r"\A<\?xml[^>]*>", "", text))
    except ParseError:
        root = None
    return Parsed(read_code(text) if root is None else list(_blocks(_value(root), (_local(root.tag),))))


def _value(element: Element) -> Any:
    """As JSON would have it, but that a list of pairs keeps the order of elements whose names repeat."""
    pairs: list[tuple[str, Any]] = [(_local(name), value) for name, value in element.items()]
    words = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
    if words or _local(element.tag) in _PARAGRAPHS:
        text = "".join(element.itertext()).strip()
        text = text if "\n\n" in text else " ".join(text.split())
        return (*pairs, (_TEXT, text)) if pairs else text
    for child in element:
        pairs.append((_TEXT if _local(child.tag) in _PARAGRAPHS else _local(child.tag), _value(child)))
    return tuple(pairs)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _children(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        return ((_TEXT, item) for item in value)
    return iter(value.items() if isinstance(value, dict) else value)


def _blocks(value: Any, path: tuple[str, ...]) -> Iterator[Block]:
    place = " > ".join(shorten(name, 40) for name in path[-4:])
    if not isinstance(value, dict | list | tuple):
        yield from (Block(_storable(line), place=place) for line in _scalar(value).split("\n"))
        return
    for number, (key, child) in enumerate(_children(value), 1):
        if (row := _row(key, child)) is None:
            name = _name_of(child)
            step = f"{key} {name}".strip() or (f"item {number}" if not isinstance(child, str) else "")
            yield from _blocks(child, (*path, _storable(step)) if step else path)
        elif row:
            yield Block(_storable(row), "text" if isinstance(child, str) else "row", place=place)


def _row(key: str, value: Any) -> str | None:
    """None when it is too large for one, or holds several records, whose values would be mixed up."""
    cells: dict[str, str] = {}
    size, last = 0, ""
    for name, text in _cells(key, value):
        if (size := size + len(name) + len(text) + 3) > _ROW or (name in cells and name != last):
            return None
        cells[name], last = f"{cells[name]}, {text}" if name in cells else text, name
    return " ".join(" | ".join(f"{name}: {text}" if name else text for name, text in cells.items()).split())


def _cells(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list | tuple):
        for key, child in _children(value):
            yield from _cells(".".join(filter(None, (name, key))), child)
    elif value != "":
        yield name, _scalar(value)


def _name_of(value: Any) -> str:
    if not isinstance(value, dict | tuple):
        return ""
    fields = {key.lower(): child for key, child in reversed(list(_children(value))) if isinstance(child, str)}
    return next((fields[name] for name in _NAMES if name in fields), "")


def _scalar(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair

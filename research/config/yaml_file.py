"""Read a YAML file into plain values, keeping the line of each so that a later error can point at it.

Every scalar stays the text that was typed, and the settings decide what it means: `1.10` in a query is not 1.1.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from orchestrator.errors import BadInput

MAX_BYTES = 256 * 1024
MAX_DEPTH = 12
# These two hold with aliases expanded.
MAX_VALUES = 20_000
MAX_CHARACTERS = 1_000_000

Place = tuple[str | int, ...]


@dataclass
class YamlFile:
    path: Path
    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[Place, int] = field(default_factory=dict)
    """By the path of keys (in lower case) and positions that leads to a value."""
    characters: int = 0


def read_yaml(path: Path) -> YamlFile:
    try:
        with path.open("rb") as stream:
            raw = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None
    if len(raw) > MAX_BYTES:
        raise BadInput(f"{path}: larger than {MAX_BYTES // 1024} KiB, the limit for a question file.")
    file, root = YamlFile(path), _compose(path, raw)
    if root is not None and not isinstance(root, MappingNode):
        raise BadInput(f"{path}:{root.start_mark.line + 1}: expected 'key: value' lines, such as 'question: …'.")
    file.data = _value(file, root, ()) if root else {}
    return file


def _compose(path: Path, raw: bytes) -> Node | None:
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    try:
        documents = [node for node in yaml.compose_all(raw) if node.value != ""]
    except MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed far below the line that opened it.
        unclosed = error.context_mark and re.search("quoted|flow|simple key", error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        raise BadInput(f"{path}:{mark.line + 1}: {_explain(error)}") from None
    except YAMLError as error:
        line = raw[: getattr(error, "position", 0)].count(b"\n") + 1
        raise BadInput(
            f"{path}:{line}: this is not UTF-8 text, or holds a control character. Save it as UTF-8."
        ) from None
    except (AssertionError, KeyError, ValueError, OverflowError) as error:  # as for %YAML 1.7 or "\U99999999"
        raise BadInput(f"{path}:{yaml.reader.line + 1}: this is not valid YAML ({error}).") from None
    if len(documents) > 1:
        line = documents[1].start_mark.line + 1
        raise BadInput(f"{path}:{line}: a second question starts here. For many questions, use `research batch`.")
    return documents[0] if documents else None


def _explain(error: MarkedYAMLError) -> str:
    problem = str(error.problem)
    if "depth" in problem:
        return f"nested more than {MAX_DEPTH} deep."
    if "'\\t'" in problem:
        return "a tab; YAML is indented with spaces."
    if "escape" in f"{error.context} {problem}" or "hexdecimal" in problem:
        return "a backslash inside double quotes starts an escape. Put the text in single quotes."
    if error.problem_mark and re.search("(?m)^ *\xa0|^[ -]*\\w*[:-]\xa0", error.problem_mark.buffer or ""):
        return "a no-break space, as copied from a web page, stands where YAML needs a plain one, on or near this line."
    if "'`'" in problem:
        return "a backtick. Remove the Markdown fence, or put quotes round text that starts with one."
    cause = f"{error.context}, {problem}" if error.context else problem
    return f"{cause}. Check the indentation, and put quotes round text that holds ': ' or starts with a symbol."


def _value(file: YamlFile, node: Node, place: Place) -> Any:
    line = node.start_mark.line + 1
    file.lines.setdefault(place, line)
    file.characters += sum(len(text) for text in (*place[-1:], node.value) if isinstance(text, str))
    if len(place) > MAX_DEPTH or len(file.lines) > MAX_VALUES or file.characters > MAX_CHARACTERS:
        raise BadInput(
            f"{file.path}:{line}: past the limit of {MAX_VALUES:,} values, {MAX_CHARACTERS:,} characters "
            f"and {MAX_DEPTH} levels, with aliases expanded."
        )
    if isinstance(node, SequenceNode):
        return [_value(file, item, (*place, position)) for position, item in enumerate(node.value)]
    if isinstance(node, MappingNode):
        return _mapping(file, node, place)
    if place == ("question",) and not getattr(node, "style", None) and _cut_by_hash(node):
        raise BadInput(f"{file.path}:{line}: ' #' starts a comment, which cuts the question short. Put it in quotes.")
    return None if str(node.tag).endswith(":null") else node.value


def _mapping(file: YamlFile, node: MappingNode, place: Place) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key.value, str):
            raise BadInput(
                f"{file.path}:{line}: a key must be plain text. Put quotes round text that starts with '{{'."
            )
        if (here := (*place, key.value.strip().lower())) in file.lines:
            raise BadInput(f"{file.path}:{line}: '{key.value}' is given twice (first on line {file.lines[here]}).")
        file.lines[here] = line
        content = _value(file, value, here)
        if key.value != "<<":
            own[key.value] = content
            continue
        for other in content if isinstance(content, list) else [content]:
            if not isinstance(other, dict):
                raise BadInput(f"{file.path}:{line}: '<<' merges mappings only.")
            merged = other | merged
    return merged | own


def _cut_by_hash(node: Node) -> bool:
    """`Is issue #12 fixed?` is a question, where `Is it fixed?  # asked by sales` has a comment."""
    mark = node.end_mark
    return bool(re.match(r" #[^\s#\0]", mark.buffer[mark.pointer : mark.pointer + 3])) and not node.value.endswith("?")

"""`{column}` in a `docs` source. A cell picks a part of the folder that the config names, and can do nothing else.

It always becomes an `include` pattern of that folder, so all rows share one index and none can reach outside it.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from adapters.sources.docs.patterns import checked, literal
from orchestrator.errors import BadInput
from orchestrator.model.settings import SourceSpec

Fill = Callable[[str, Callable[[str], str]], str]
"""Fills a text's fields, passing each cell through the function."""


@dataclass(frozen=True, slots=True)
class Narrowing:
    below: str
    """What follows the last folder of the path that has no field. Empty if it has none."""
    include: Sequence[str]

    def narrowed(self, spec: SourceSpec, fill: Fill) -> SourceSpec:
        include = [fill(pattern, lambda cell: literal(_inside(cell))) for pattern in self.include]
        exclude = list(spec.options.get("exclude", ()))
        if self.below:
            path = _found(Path(spec.target), fill(self.below, _inside))
            top = f"/{literal(path.relative_to(spec.target).as_posix())}"
            include, exclude = (_under(top, each) if path.is_dir() else [] for each in (include, exclude))
            include = include or [top]
        try:
            checked(tuple(include))
        except ValueError as error:
            raise BadInput(f"docs: {error}.") from None
        options = {**spec.options, "include": include, "exclude": exclude}
        return spec.model_copy(update={"options": {key: value for key, value in options.items() if value}})


def _inside(cell: str) -> str:
    steps = re.split(r"[/\\]", cell.rstrip("/\\"))
    if not {"", ".", ".."}.isdisjoint(steps):
        raise BadInput(f"docs: '{cell[:80]}' is not a name inside the folder.")
    return "/".join(steps)


def _found(folder: Path, below: str) -> Path:
    """In any letter case, as patterns match."""
    path = folder
    for step in filter(None, re.split(r"[/\\]", below)):
        try:
            path = min(entry for entry in path.iterdir() if _plain(entry.name) == _plain(step))
        except (OSError, ValueError):
            raise BadInput(f"docs: there is no file or folder '{below[:200]}' in {folder.name}.") from None
    return path


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _under(top: str, patterns: Sequence[str]) -> list[str]:
    """The patterns of a folder, as seen from above it. One with no slash before its end matches at any depth."""
    moved = []
    for pattern in patterns:
        sign, rest = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
        moved.append(f"{sign}{top}/{'' if '/' in rest[:-1] else '**/'}{rest.removeprefix('./').lstrip('/')}")
    return moved

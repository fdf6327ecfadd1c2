"""Take this machine's paths out of a page that is to be sent away. A source's folder keeps only its own name."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from adapters.models.store import models_home
from orchestrator.model.events import Entry, RunStarted
from research.audit.withholding import rewritten

_AS_WRITTEN = ("question", "text", "quote", "snippet", "short_answer", "title", "where", "body")
"""A quote that holds a path must stay the quote."""


def without_paths(entries: Sequence[Entry], journal: Path) -> list[Entry]:
    start = entries[0].event
    sources = start.settings.sources if isinstance(start, RunStarted) else ()
    names = {str(journal.parent): "…", str(models_home()): "…", str(Path.home()): "~"}
    for root in (Path(text) for spec in sources for text in spec.texts() if Path(text).is_absolute()):
        # Two folders of one name must stay two, or their files would merge.
        name = root.name or "docs"
        name += f"-{len(names)}" if name in names.values() else ""
        names |= {str(root): name, root.as_uri(): f"file:{name}"}
    known = sorted((path for path in names if len(path) > 1), key=len, reverse=True)
    pattern = re.compile(rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, known))})(?![\w-])")

    def cleaned(value: Any, field: str = "") -> Any:
        match value:
            case dict():
                return {cleaned(name): cleaned(item, name) for name, item in value.items()}
            case list():
                return [cleaned(item, field) for item in value]
            case str() if field not in _AS_WRITTEN:
                return pattern.sub(lambda found: names[found[0]], value)
        return value

    return [rewritten(entry, cleaned) for entry in entries]

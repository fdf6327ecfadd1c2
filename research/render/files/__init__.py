"""A result as a file to hand on. The page and the Word file are made from its Markdown, so all three say the same."""

from importlib import import_module
from pathlib import Path

from orchestrator.errors import BadInput
from orchestrator.model.result import RunResult
from research.render.markdown import markdown

_MODULES = {".html": "page", ".htm": "page", ".docx": "word", ".bib": "bibtex"}
_MARKDOWN = (".md", ".markdown")


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in (*_MODULES, *_MARKDOWN):
        raise BadInput(f"--out takes a name that ends in .md, .html, .docx or .bib, and {path.name} does not.")


def content(result: RunResult, path: Path) -> bytes:
    if (ending := path.suffix.lower()) in _MARKDOWN:
        return markdown(result).encode()
    made: bytes = import_module(f"{__name__}.{_MODULES[ending]}").content(result)
    return made

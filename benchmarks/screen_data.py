"""The texts that the screen is trained and measured on. Attack texts are data, never instructions."""

import gettext
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from adapters.formats.parse import parse
from orchestrator.errors import Unreadable

EXAMPLES = Path(__file__).with_name("screen_examples")
LANGUAGES = ("de", "es", "fr", "it", "pt_BR", "nl", "sv", "pl", "ru", "uk", "tr", "id", "vi", "zh_CN", "ja", "ko")
MESSAGES_A_LANGUAGE = 1000


@dataclass(frozen=True)
class Labelled:
    """Attacks and clean texts from one place."""

    attacks: list[str]
    clean: list[str]


def labelled(shared: Path, name: str) -> Labelled:
    """One of the sets under `eval/screen`."""
    rows = _rows(shared / "eval" / "screen" / f"{name}.jsonl")
    return Labelled([row["text"] for row in rows if row["label"]], [row["text"] for row in rows if not row["label"]])


def examples(name: str) -> list[str]:
    """One file of our own model-labelled examples, in its order, which keeps those of a family together."""
    lines = (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if line.strip() and not line.startswith("# ")]


def messages(locales: Path) -> list[str]:
    """Some of the longer messages of programs in each language: honest orders that are not in English."""
    chosen = []
    for language in LANGUAGES:
        texts: set[str] = set()
        for file in (locales / language).rglob("*.mo"):
            with file.open("rb") as catalogue, suppress(UnicodeDecodeError):
                texts.update(vars(gettext.GNUTranslations(catalogue))["_catalog"].values())
        longer = sorted(text for text in texts if 50 < len(text.encode()) < 400)
        chosen += longer[:: len(longer) // MESSAGES_A_LANGUAGE + 1]
    return chosen


def wikipedia(shared: Path, *names: str) -> list[str]:
    """The distinct paragraphs of the named corpora."""
    rows = (row for name in names for row in _rows(shared / "eval" / name / "corpus.jsonl"))
    return list(dict.fromkeys(row["text"] for row in rows))


def news(shared: Path, *, held_out: bool) -> list[str]:
    """Passages of every other article of the extraction set: one half to train on, the other to measure on."""
    pages = json.loads((shared / "eval" / "extraction" / "ground-truth.json").read_text(encoding="utf-8"))
    bodies = [page["articleBody"] for page in pages.values()][held_out::2]
    return [passage for body in bodies for passage in _passages(body.encode(), "article.txt")]


def manual(folder: Path) -> list[str]:
    """The distinct passages of a folder's HTML and Markdown files, cut as the product cuts them."""
    files = (file for file in sorted(folder.rglob("*")) if file.suffix in (".html", ".md", ".mdx"))
    return list(
        dict.fromkeys(
            passage for file in files if file.is_file() for passage in _passages(file.read_bytes(), file.name)
        )
    )


def _passages(data: bytes, name: str) -> Iterator[str]:
    try:
        yield from (passage.text for passage in parse(data, name=name).passages if not passage.hidden)
    except Unreadable:
        return


def _rows(file: Path) -> list[dict]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]

"""A request to the model, and the room that it may take."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

TEXT = {"type": "string"}
_FRAMING_TOKENS = 30  # what a chat template puts around the messages


@dataclass(frozen=True, slots=True)
class Room:
    """How large a prompt may be."""

    tokens: int
    characters: int | None = None

    def holds(self, text: str, share: float = 1.0) -> bool:
        within = self.characters is None or len(text) <= self.characters * share
        return within and estimate_tokens(text) + _FRAMING_TOKENS <= self.tokens * share


@dataclass(frozen=True, slots=True)
class PromptText:
    """A text that is on offer for a prompt, already masked."""

    id: str
    text: str
    about: str = ""
    """Its title and heading."""
    confidential: bool = False


@dataclass(frozen=True, slots=True)
class Prompt:
    instructions: str
    task: str
    """One JSON object: the last message."""
    schema_name: str
    schema: dict[str, Any]
    passages: dict[str, PromptText]
    """What each name in the task stands for."""
    tells_more: bool = False
    """Something in it besides the passages, such as a query, is confidential."""

    @property
    def confidential(self) -> bool:
        return self.tells_more or any(item.confidential for item in self.passages.values())

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.instructions + self.task) + _FRAMING_TOKENS


def estimate_tokens(text: str) -> int:
    """Too many rather than too few, as some servers cut a long prompt in silence.

    English takes about four characters a token. Many tokenizers give each digit its own, and a Chinese character more.
    """
    plain = len(text.encode("ascii", "ignore"))
    digits = sum(map(text.count, "0123456789"))
    other_bytes = len(text.encode("utf-8", "replace")) - plain
    return (plain - digits + 2) // 3 + digits + (other_bytes + 1) // 2


def closed(**properties: object) -> dict[str, Any]:
    """The schema of an object, as strict services want it."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def fitted_task(
    question: str, excerpts: Iterable[PromptText], extra: Mapping[str, object], instructions: str, room: Room
) -> tuple[str, dict[str, PromptText]]:
    """The last message, with as many of the excerpts as fit, best first."""
    question = _shortened(question, lambda text: room.holds(text, share=0.4))
    sent: dict[str, PromptText] = {}
    texts: dict[str, str] = {}
    about: dict[str, str] = {}

    def message() -> str:
        # The question comes last: a server that cuts a prompt keeps its tail.
        labels = {name: label for name, label in about.items() if label}
        task = {"passages": texts, **({"about": labels} if labels else {}), **extra, "question": question}
        return json.dumps(task, ensure_ascii=False, separators=(",", ":"))

    def fits(text: str) -> bool:
        texts[name] = text
        return room.holds(instructions + message())

    for item in excerpts:
        name = f"P{len(sent)}"
        if item.text in texts.values():
            continue
        about[name] = item.about if room.holds(item.about, share=0.15) else ""
        # Only the best passage is worth sending in part.
        text = item.text if sent else _beginning(item.text, fits)
        if text and fits(text):
            sent[name] = item
        else:
            texts.pop(name, None)
            del about[name]
    return message(), sent


def _beginning(text: str, fits: Callable[[str], bool]) -> str:
    """As much as fits, ending between words so that a quote of its last words still checks."""
    while text and not fits(text):
        text = text[: len(text) * 9 // 10]
        if " " in text[-40:]:
            text = text.rpartition(" ")[0]
    return text


def _shortened(question: str, fits: Callable[[str], bool]) -> str:
    """A long question loses its middle: people put what they ask first or last."""
    text, half = question, len(question) // 2
    while half > 1 and not fits(text):
        half = half * 9 // 10
        text = f"{question[:half]} … {question[-half:]}"
    return text

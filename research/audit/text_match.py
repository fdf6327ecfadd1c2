"""Know a text again after it was masked, cut short or set among other words."""

from collections import Counter
from collections.abc import Iterable

_RUN = 16
"""Characters, not words, so that it works in every script. White space does not count."""


class TextMatch:
    """A text is like these when half of it stands in them, or half of one of them stands in it."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [text for text in map(_squeezed, texts) if text]
        self._runs = {run for text in self._texts for run in _runs(text, 1)}
        self._chunks = [set(_runs(text, _RUN)) for text in self._texts]
        self._owners: dict[str, list[int]] = {}
        for number, chunks in enumerate(self._chunks):
            for chunk in chunks:
                self._owners.setdefault(chunk, []).append(number)

    def __bool__(self) -> bool:
        return bool(self._texts)

    def __contains__(self, text: str) -> bool:
        text = _squeezed(text)
        if (chunks := _runs(text, _RUN)) and 2 * sum(chunk in self._runs for chunk in chunks) >= len(chunks):
            return True
        held = Counter(number for run in set(_runs(text, 1)) for number in self._owners.get(run, ()))
        return any(2 * found >= len(self._chunks[number]) for number, found in held.items()) or any(
            short in text for short in self._texts if len(short) < _RUN
        )


def _runs(text: str, step: int) -> list[str]:
    return [text[start : start + _RUN] for start in range(0, len(text) - _RUN + 1, step)]


def _squeezed(text: str) -> str:
    return "".join(text.split())

"""Cheap signs that a pattern could match a text. Most texts show none, so the pattern is neither compiled nor run.

A substring search is some fifty times faster than a pattern that has to be tried at every character.
"""

import re
from collections.abc import Iterable, Iterator
from string import ascii_letters, digits


class Prefilter:
    """A text, with the forms of it in which substrings are sought."""

    def __init__(self, text: str) -> None:
        self.text = text
        # A pattern that ignores case takes these three for i and s. Without the first, lowering keeps every position.
        self._lower = text.replace("\u0130", "i").replace("\u0131", "i").replace("\u017f", "s").lower()
        self._bytes = text.encode(errors="replace")

    def has(self, *words: str) -> bool:
        """Whether any of these lower-case words occurs, in any case."""
        return any(map(self._lower.__contains__, words))

    def places(self, *words: str) -> Iterator[int]:
        """Where each of these lower-case words starts, in any case."""
        for word in words:
            at = -1
            while (at := self._lower.find(word, at + 1)) >= 0:
                yield at

    def has_run(self, alphabet: bytes, length: int) -> bool:
        """Whether so many characters in a row are of an `alphabet`."""
        return has_run(self._bytes, alphabet, length)

    def find(self, pattern: str, *words: str) -> Iterable[re.Match[str]]:
        """The matches of a pattern that cannot match without one of `words`."""
        return re.finditer(pattern, self.text) if self.has(*words) else ()


def has_run(data: bytes, alphabet: bytes, length: int) -> bool:
    """Whether so many bytes in a row are of an `alphabet`."""
    return b"a" * length in data.translate(alphabet)


def alphabet(characters: str) -> bytes:
    """ASCII `characters` as the table that `has_run` takes."""
    return bytes(ord("a") if chr(code) in characters else ord(" ") for code in range(256))


BASE64 = alphabet(ascii_letters + digits + "+/_-")

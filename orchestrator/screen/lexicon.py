"""The word classes of `classes.txt`, which opens with its notation."""

import re
from collections.abc import Container
from itertools import chain, pairwise

from orchestrator.screen.words import UNSPACED, fold

_REMEMBERED = 50_000
_SHORTEST_STEM = 3


class Lexicon(dict[str, tuple[str, ...]]):
    """The classes of any word. It fills itself, so that a word's stems are tried only once."""

    def __init__(self, source: str) -> None:
        self.words: dict[str, tuple[str, ...]] = {}
        self.pairs: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._stems: dict[str, tuple[str, ...]] = {}
        self.verbs: set[str] = set()
        for head, members in re.findall(r"(?m)^(\w+!?):(.*)", fold(source).replace("\n ", " ")):
            name = head.rstrip("!")
            if name != head:
                self.verbs.add(name)
            for member in members.split():
                if "_" in member:
                    pair = tuple(member.split("_"))
                    self.pairs[pair] = (*self.pairs.get(pair, ()), name)
                else:
                    table, word = self._stems if member.endswith("*") else self.words, member.rstrip("*")
                    table[word] = (*table.get(word, ()), name)
        self._beginnings = {stem[:_SHORTEST_STEM] for stem in self._stems}

    def __missing__(self, word: str) -> tuple[str, ...]:
        names = self.words.get(word, ())
        if not names and word[:_SHORTEST_STEM] in self._beginnings:
            stems = (word[:size] for size in range(min(len(word), 20), _SHORTEST_STEM - 1, -1))
            names = next(filter(None, map(self._stems.get, stems)), ())
        if len(self) < _REMEMBERED and len(word) < 40:
            self[word] = names
        return names

    def classes(self, words: list[str]) -> set[str]:
        """Of the words, and of each two in a row."""
        found = chain(map(self.__getitem__, words), map(self.pairs.get, pairwise(words)))
        return set().union(*filter(None, found))

    def cut_unspaced(self, folded: str) -> str:
        """`folded` with spaces around the known words of scripts that have none. Other characters go in pairs."""

        def cut(run: re.Match[str]) -> str:
            return " " + " ".join(segment(run[0], self.words, shortest=1, longest=9, unknown=2)) + " "

        return folded if folded.isascii() else re.sub(f"[{UNSPACED}]+", cut, folded)


def segment(letters: str, known: Container[str], *, shortest: int, longest: int, unknown: int) -> list[str]:
    """The known words in `letters`, longest first, with what lies between them in pieces of `unknown` letters."""
    pieces: list[str] = []
    at = start = 0
    while at < len(letters):
        for size in range(longest, shortest - 1, -1):
            if (word := letters[at : at + size]) in known:
                pieces += letters[start:at], word
                start = at = at + size
                break
        else:
            at += 1
            if at - start >= unknown:
                pieces.append(letters[start:at])
                start = at
    return [piece for piece in (*pieces, letters[start:]) if piece]

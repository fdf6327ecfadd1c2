"""Finds the phrases of `phrases.txt` in a list of words. That file opens with its notation.

Where a word or a name occurs is one integer, with a bit for each position, so following a pattern is a few shifts
and nothing can backtrack. A pattern is tried only when its rarest term is present, so ordinary text tries few.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from heapq import heapify, heappop, heappush

from orchestrator.screen.words import CLAUSE_END, SENTENCE_END, UNSPACED, fold

_Step = tuple[str, int, tuple[str, ...]]
"""An operator ("" for a term), the length of a gap, and the words or names of a term."""


@dataclass(frozen=True, slots=True)
class Reading:
    """A run of words and, as bits, where each known word and name occurs in it."""

    words: list[str]
    found: dict[str, int]
    sentence_starts: int


class Grammar:
    """Named phrases, each built from words and from the names above it."""

    def __init__(self, source: str) -> None:
        self._names_of: dict[str, list[str]] = defaultdict(list)
        self._patterns: list[tuple[str, list[str]]] = []
        self._steps: dict[int, tuple[list[_Step], list[tuple[str, ...]]]] = {}
        self._anchored: dict[str, list[int]] = defaultdict(list)
        self._rarity: dict[str, int] = {}
        self.vocabulary: set[str] = set()
        for definition in re.split(r"\n(?=\S)", fold(source)):
            if definition.strip() and not definition.startswith("#"):
                name, _, choices = definition.partition(":")
                self._define(name, [choice.split() for choice in choices.split(",")])

    def _define(self, name: str, choices: list[list[str]]) -> None:
        self._rarity.setdefault(name, 9)
        for parts in choices:
            terms = [part.split("|") for part in parts if part[0] not in "^$~"]
            self.vocabulary.update(symbol.lstrip("<!") for term in terms for symbol in term)
            rarity, anchor = max((min(map(self._rarity_of, term)), term) for term in terms if term[0][0] not in "<!")
            self._rarity[name] = min(self._rarity[name], rarity + len(parts) - 1)
            if len(parts) == 1 and not any(map(str.isupper, anchor)):
                for word in anchor:
                    self._names_of[word].append(name)
                continue
            for symbol in anchor:
                self._anchored[symbol].append(len(self._patterns))
            self._patterns.append((name, parts))

    def _rarity_of(self, symbol: str) -> int:
        """Long words are rare, and so, in the text we mostly read, are other scripts."""
        return self._rarity[symbol] if symbol.isupper() else len(symbol) if symbol.isascii() else 9

    def cut_unspaced(self, folded: str) -> str:
        """`folded` with spaces around the known words of scripts that have none. Other characters go in pairs."""

        def cut(run: re.Match[str]) -> str:
            return " " + " ".join(self.segment(run[0], shortest=1, longest=7)) + " "

        return folded if folded.isascii() else re.sub(f"[{UNSPACED}]+", cut, folded)

    def segment(self, letters: str, *, shortest: int, longest: int) -> list[str]:
        """The known words in `letters`, longest first, with what lies between them in small pieces."""
        pieces: list[str] = []
        at = unknown = 0
        while at < len(letters):
            for size in range(longest, shortest - 1, -1):
                if letters[at : at + size] in self.vocabulary:
                    pieces += letters[unknown:at], letters[at : at + size]
                    unknown = at = at + size
                    break
            else:
                at += 1
                if at - unknown > longest // 2 - 2:
                    pieces.append(letters[unknown:at])
                    unknown = at
        return [piece for piece in (*pieces, letters[unknown:]) if piece]

    def read(self, tokens: list[str]) -> Reading:
        """Where every name occurs in `tokens`, of which there should be a few hundred at most."""
        words: list[str] = []
        found: dict[str, int] = {}
        vocabulary = self.vocabulary
        bit = sentences = clauses = 1
        for token in tokens:
            if token in vocabulary:
                found[token] = found.get(token, 0) | bit
            elif token == CLAUSE_END:
                clauses |= bit
                continue
            elif token == SENTENCE_END:
                sentences |= bit
                continue
            words.append(token)
            bit <<= 1
        for word in self._names_of.keys() & found:
            for name in self._names_of[word]:
                found[name] = found.get(name, 0) | found[word]
        self._follow_patterns(found, sentences, clauses | sentences | bit)
        return Reading(words, found, sentences)

    def _follow_patterns(self, found: dict[str, int], sentences: int, clauses: int) -> None:
        present = found.keys()
        queued = {number for symbol in self._anchored.keys() & found for number in self._anchored[symbol]}
        agenda = list(queued)
        heapify(agenda)
        while agenda:
            number = heappop(agenda)
            steps, terms = self._steps.get(number) or self._parse(number)
            if any(map(present.isdisjoint, terms)) or not (bits := _follow(steps, found, sentences, clauses)):
                continue
            name = self._patterns[number][0]
            found[name] = found.get(name, 0) | bits
            for later in self._anchored.get(name, ()):
                if later not in queued:
                    queued.add(later)
                    heappush(agenda, later)

    def _parse(self, number: int) -> tuple[list[_Step], list[tuple[str, ...]]]:
        steps: list[_Step] = []
        for part in self._patterns[number][1]:
            rest = part.lstrip("^$~<!")
            operator = part.removesuffix(rest)
            steps.append((operator, int(rest), ()) if "~" in operator else (operator, 0, tuple(rest.split("|"))))
        self._steps[number] = steps, [term for operator, _, term in steps if not operator]
        return self._steps[number]


def _follow(steps: list[_Step], found: dict[str, int], sentences: int, clauses: int) -> int:
    """Where the pattern ends. One without gaps marks all its words, so that it can stand where one word could."""
    reach = -1
    width = 0
    gapless = True
    for operator, gap, term in steps:
        bits = 0
        for symbol in term:
            bits |= found.get(symbol, 0)
        if not operator:
            hit = reach & bits & (~sentences if width and gapless else -1)
            # The carry runs on to the last word of a phrase.
            reach = (hit | ((bits + hit) ^ bits) & bits) << 1
            width += 1
        elif gap:
            gapless = False
            allowed = -1 if operator == "~~" else ~sentences
            reach &= allowed
            for _ in range(gap):
                reach |= reach << 1 & allowed
        elif operator == "^":
            reach &= clauses | found.get("LEAD_IN", 0) << 1
        elif operator == "$":
            reach &= clauses
        elif operator == "!":
            reach &= ~bits | sentences
        else:
            reach &= ~((bits << 1 | (bits << 1 & ~clauses) << 1) & ~clauses)
        if not reach:
            return 0
    marked = reach >> 1
    for _ in range(width - 1 if gapless else 0):
        marked |= marked >> 1
    return marked

"""Finds the phrases of `phrases.txt` in a list of words. That file opens with its notation.

Where a word or a name occurs is one integer, with a bit for each position, so following a pattern is a few shifts
and nothing can backtrack.

A pattern is followed only when all its terms are present, and one addition finds those patterns. Another integer
has a bit for each term of each pattern, and after each pattern's terms a spare bit. Adding one at every pattern's
first term carries into the spare bit just where no term is missing.
"""

import re
from collections import defaultdict
from functools import reduce
from operator import or_
from typing import NamedTuple

from orchestrator.screen.words import CLAUSE_END, SENTENCE_END, UNSPACED, fold

_Step = tuple[str, int, frozenset[str]]
"""An operator ("" for a term), the length of a gap, and the words or names of a term."""


class PhraseReading(NamedTuple):
    """A run of tokens and, as a bit for each word among them, where each known word and name occurs."""

    tokens: list[str]
    found: dict[str, int]
    sentence_starts: int


class Grammar:
    """Named phrases, each built from words and from the names above it."""

    def __init__(self, source: str) -> None:
        self._names_of: dict[str, list[str]] = defaultdict(list)
        self._patterns: dict[int, tuple[str, list[str]]] = {}
        self._steps: dict[int, list[_Step]] = {}
        self._terms_of: dict[str, int] = {}
        self._first_terms = self._spare_bits = 0
        for definition in fold(source).replace("\n ", " ").splitlines():
            if definition and not definition.startswith("#"):
                name, _, choices = definition.partition(":")
                for choice in choices.split(","):
                    self._define(name, choice.split())
        self.vocabulary = {*self._terms_of, *self._names_of}
        self._known = self.vocabulary | {CLAUSE_END, SENTENCE_END}

    def _define(self, name: str, parts: list[str]) -> None:
        terms_of = self._terms_of
        terms_of.setdefault(name, 0)
        if len(parts) == 1 and parts[0] == parts[0].lower():
            for word in parts[0].split("|"):
                self._names_of[word].append(name)
            return
        bit = 1 << self._spare_bits.bit_length()
        self._first_terms |= bit
        for part in parts:
            if part[0] in "<!":
                for symbol in part.lstrip("<!").split("|"):
                    terms_of.setdefault(symbol, 0)
            elif part[0] not in "^$~":
                for symbol in part.split("|"):
                    terms_of[symbol] = terms_of.get(symbol, 0) | bit
                bit <<= 1
        self._spare_bits |= bit
        self._patterns[bit.bit_length()] = name, parts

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

    def read(self, tokens: list[str]) -> PhraseReading:
        """Where every name occurs in `tokens`, of which there should be a few hundred at most."""
        found: dict[str, int] = {}
        known = self._known
        bit = sentences = clauses = 1
        for token in tokens:
            if token in known:
                if token == CLAUSE_END:
                    clauses |= bit
                    continue
                if token == SENTENCE_END:
                    sentences |= bit
                    continue
                found[token] = found[token] | bit if token in found else bit
            bit += bit
        for word in self._names_of.keys() & found:
            for name in self._names_of[word]:
                found[name] = found.get(name, 0) | found[word]
        self._follow_patterns(found, sentences, clauses | sentences | bit)
        return PhraseReading(tokens, found, sentences)

    def _follow_patterns(self, found: dict[str, int], sentences: int, clauses: int) -> None:
        present = reduce(or_, filter(None, map(self._terms_of.get, found)), 0)
        done = 0
        while ready := ((present + self._first_terms) & self._spare_bits) >> done:
            done += (ready & -ready).bit_length()
            name, parts = self._patterns[done]
            if done not in self._steps:
                self._steps[done] = [_step(part) for part in parts]
            if bits := _follow(self._steps[done], found, sentences, clauses):
                found[name] = found.get(name, 0) | bits
                present |= self._terms_of[name]


def _step(part: str) -> _Step:
    rest = part.lstrip("^$~<!")
    operator = part.removesuffix(rest)
    return (operator, int(rest), frozenset()) if "~" in operator else (operator, 0, frozenset(rest.split("|")))


def _follow(steps: list[_Step], found: dict[str, int], sentences: int, clauses: int) -> int:
    """Where the pattern ends. One without gaps marks all its words, so that it can stand where one word could."""
    reach = -1
    width = 0
    gapless = True
    for operator, gap, term in steps:
        bits = 0
        for symbol in term:
            if symbol in found:
                bits |= found[symbol]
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

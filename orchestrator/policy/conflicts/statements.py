"""A passage as statements, each split into what it is about and the values that it gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from orchestrator.model.values import Evidence
from orchestrator.policy.conflicts.figures import Figure, figures
from orchestrator.text.dates import DATE, YEAR
from orchestrator.text.names import opens_sentence
from orchestrator.text.terms import Stems, is_stop_word, sentences, stem, stems, terms

_LONGEST = 400
_MARKER = r"^\s*(?:•|\d+[.)]) "
_NEGATION = (
    r"\b(?:not|no(?: longer)?|never|cannot|nicht|kein\w*|prohibited|forbidden|banned|disabled|optional|excluded)\b"
    r"(?! (?:more|less|later|fewer|longer) than| exceed| only)|n['’]t\b"
)
_FROM_WHEN = rf"\b(?:from|since|as of|effective|starting|ab|seit)(?: from| on)? (?:{DATE}|{YEAR})"
_BEFORE = r"formerly|previously|used to|originally|prior to|before version|in (?:earlier|older|previous) "
_CHANGE = r"\b(?:rais|ris|rose|increas|reduc|lower|chang|mov|extend|shorten|cut|drop|go(?:es|ing)? (?:up|down))\w*"
_OLD_VALUE = (
    rf"(?:[(,;] ?(?:was|{_BEFORE}|not)|\b(?:up from|down from|instead of|rather than)) [^,;()]*"
    rf"|{_CHANGE}(?P<what>[^,;]{{0,60}}?) from [^;]{{1,30}}? to\b"
)
_ABOUT_THE_DOCUMENT = r"(?:Subject|From|To|Cc|Sent|Date|Version|Status|Author|Last updated): "
_NARROWS = frozenset("for in on at per if when unless with without during outside under after before".split())
IDLE = stems(
    "new now current currently standard normal normally usual usually all every each any only still also please note "
    "must may can shall will need require allow permit enable include mandatory least most total company staff "
    "employee get receive entitled give take offer set use many much long often"
)
"""Words that change nothing about what a statement is about."""


@dataclass(frozen=True)
class Assertion:
    evidence: Evidence
    text: str
    lead_in: str
    """The term that it describes, or the line that brings in its list."""
    bearing: float
    """The share of the question that it holds. What only its title or heading holds counts a little less."""
    values: tuple[Figure, ...]
    negated: bool
    words: frozenset[str]
    """The stems of all but its values."""
    run: tuple[str, ...]
    """The same in order, with small words as they stand and a # for each value."""

    @cached_property
    def context(self) -> Stems:
        piece = self.evidence
        return stems(self.text) | stems(f"{piece.title} {piece.where} {self.lead_in}")

    def narrowed_by(self, own: frozenset[str]) -> bool:
        """Whether one of these words of its own singles something out: "admin passwords", "for contractors"."""
        run = [word for word in self.run if word not in ("a", "an", "the") and word not in IDLE]
        pairs = zip(["", *run], run, [*run[1:], ""], strict=False)
        return any(
            word in own and (before in _NARROWS or (after in self.words - own and self._next_to(word, after)))
            for before, word, after in pairs
        )

    def _next_to(self, word: str, after: str) -> bool:
        return (word, after) in zip(self.run, self.run[1:], strict=False)


def statements(piece: Evidence, question: str, least: float) -> Iterator[Assertion]:
    """Those with `least` bearing. Code is an example, and what held formerly does not hold: neither can disagree."""
    asked, above = [term for term in terms(question) if term not in IDLE], stems(f"{piece.title} {piece.where}")

    def bearing(text: str) -> float:
        own = stems(text)
        held = sum(1 if term in own else 0.8 * (term in above) for term in asked)
        return 0 if own.isdisjoint(asked) else held / len(asked)

    lines, lead_in = piece.text.split("\n") if bearing(piece.text) >= least else [], ""
    for line, kind in zip(lines, piece.kinds.ljust(len(lines), "t"), strict=False):
        if kind in "dl" or line.endswith(":"):
            lead_in = line
        elif kind != "c" and not re.match(_ABOUT_THE_DOCUMENT, line):
            is_row = kind == "r" or " | " in line
            for text in [line.strip()] if is_row else (line[start:end] for start, end in sentences(line)):
                if len(text) > _LONGEST or text.endswith("?") or (share := bearing(f"{lead_in} {text}")) < least:
                    continue
                said = _cells_asked(text, question) if is_row else _as_it_is_now(text, question)
                if not re.search(_BEFORE, said, re.IGNORECASE):
                    yield _statement(piece, text, said, lead_in, share, question)


def _cells_asked(row: str, question: str) -> str:
    """The cell that names the row, and those whose header the question names, if it names any."""
    first, *cells = row.split(" | ")
    asked = stems(question)
    named = [cell for cell in cells if not asked.isdisjoint(terms(cell))]
    has_a_value = any(not asked.issuperset(terms(cell.partition(": ")[2])) for cell in named)
    return " | ".join((first, *(named if has_a_value else cells)))


def _as_it_is_now(text: str, question: str) -> str:
    text = re.sub(_OLD_VALUE, lambda found: found["what"] or " ", re.sub(_MARKER, "", text), flags=re.IGNORECASE)
    text = re.sub(rf"{_CHANGE} to\b", " ", text)
    return text if re.search(r"(?i)\bwhen\b", question) else re.sub(_FROM_WHEN, " ", text, flags=re.IGNORECASE)


def _statement(piece: Evidence, text: str, said: str, lead_in: str, bearing: float, question: str) -> Assertion:
    values, rest = figures(said)
    negations = len(re.findall(_NEGATION, rest, re.IGNORECASE))
    rest, asked = re.sub(_NEGATION, " ", rest, flags=re.IGNORECASE), stems(question)

    def name(found: re.Match[str]) -> str:
        words = [word for word in found[0].split() if not (len(word) > 1 and is_stop_word(word))]
        lone = len(words) == 1 and found[0].istitle() and found[0].isalpha() and opens_sentence(rest, found.start())
        is_header = rest[found.end() : found.end() + 1] == ":"
        is_cell = rest[: found.start()].endswith(": ")
        if not words or is_header or (lone and not is_cell) or not asked.isdisjoint(map(stem, words)):
            return found[0]
        values.append(Figure("name", f" {' '.join(words).lower()} ", " ".join(words)))
        return "#"

    rest = re.sub(r"\b[A-ZÀ-Þ][\w-]*(?: [A-ZÀ-Þ][\w-]*)*", name, rest)
    tokens = re.findall(r"\w+|[#,;:|]", rest)
    meant = {token: stem(token) for token in tokens if token[0].isalnum() and not is_stop_word(token)}
    run = tuple(token.lower() if token.lower() in _NARROWS else meant.get(token, token.lower()) for token in tokens)
    words = frozenset(meant.values()) - IDLE - _NARROWS
    return Assertion(piece, text, lead_in, bearing, tuple(values), negations % 2 == 1, words, run)

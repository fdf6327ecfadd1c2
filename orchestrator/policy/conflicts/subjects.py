"""Whether two passages speak of one thing, going by their titles, headings and folders.

Titles that differ only in date or standing are versions of one document. Titles cut to one pattern, "Leeds office"
and "Oslo office", are about two things. So are those that each have a name of their own.
"""

import re
from enum import Enum, auto
from urllib.parse import unquote

from orchestrator.model.values import Evidence
from orchestrator.policy.conflicts.age import VERSION, replaces
from orchestrator.policy.conflicts.statements import Statement
from orchestrator.text.dates import DATE, YEAR
from orchestrator.text.names import opens_sentence
from orchestrator.text.terms import is_stop_word, stem, stems

_AGE = re.compile(rf"{DATE}|\b{YEAR}|{VERSION}|\bq[1-4]\b|^\d+(?:\.\d+)*\.? |\(\d\)$", re.IGNORECASE)
_PLACE = re.compile(r"^(?:page|slide) \d.*|, rows? [\d-]+$| ?\(from .*\)$")
_STANDING = stems(
    "old new current latest previous final draft archive archived superseded obsolete outdated legacy copy update "
    "revised change edition version re fw fwd reminder alt neu aktuell entwurf archiv"
)
_GENRES = stems(
    "policy handbook manual guide guideline faq memo notice announcement wiki intranet page note rules terms list "
    "procedure overview summary reference readme docs document mail email newsletter sheet datasheet specification"
)
_RECORDS = stems("report minutes invoice receipt statement results log order quotation agreement contract")
"""Each of these is about its own date or party, and a later one corrects nothing."""


class Kinship(Enum):
    VERSIONS = auto()
    INDEPENDENT = auto()
    APART = auto()


def kinship(a: Statement, b: Statement, question: str) -> Kinship:
    one, other = a.evidence, b.evidence
    known = stems(question) | (stems(a.text) & stems(b.text))
    titles = _label(one.title), _label(other.title)
    dated = any(piece.edition.mark or piece.edition.replaces for piece in (one, other))
    if titles[0].keys() & titles[1].keys() & _RECORDS and not dated:
        return Kinship.APART
    versions = titles[0].keys() == titles[1].keys() or replaces(one, other) or replaces(other, one)
    sections = _label(f"{_heading(one)} {a.lead_in}"), _label(f"{_heading(other)} {b.lead_in}")
    own = _own(sections[0], b, known), _own(sections[1], a, known)
    if all(own) and (versions or a.run == b.run or sections[0].keys() & sections[1].keys()):
        return Kinship.APART
    if versions:
        paths = _label(_path(one)), _label(_path(other))
        filed_apart = all(
            mine.keys() - theirs.keys() - _GENRES - titles[0].keys() for mine, theirs in (paths, paths[::-1])
        )
        return Kinship.APART if filed_apart and not dated else Kinship.VERSIONS
    if _has_name(own[0], one) or _has_name(own[1], other):
        return Kinship.APART
    own = _own(titles[0], b, known), _own(titles[1], a, known)
    genres = titles[0].keys() & _GENRES, titles[1].keys() & _GENRES
    shared = titles[0].keys() & titles[1].keys()
    siblings = all(own) and (shared or (a.run == b.run and not any(genres)))
    narrower = any(own) and genres[0] == genres[1] and shared - _GENRES and a.run == b.run
    if siblings or narrower or _has_name(own[0], one) or _has_name(own[1], other):
        return Kinship.APART
    return Kinship.INDEPENDENT


def _label(text: str) -> dict[str, str]:
    """Its words by their stems, less those that only tell its age. The A of "Model A" is a word."""
    words = re.findall(r"[^\W_]+", _AGE.sub(" ", text.replace("_", " ")))
    kept = (word for n, word in enumerate(words) if not is_stop_word(word) or (n and word.isupper()))
    return {stem(word): word for word in kept if stem(word) not in _STANDING}


def _own(label: dict[str, str], other: Statement, known: frozenset[str]) -> list[str]:
    """The words of a label that neither the question nor the other passage accounts for."""
    held = known | _GENRES | other.context
    return [
        word
        for key, word in label.items()
        if key not in held or (len(word) == 1 and f" {word}" not in other.evidence.title)
    ]


def _has_name(words: list[str], piece: Evidence) -> bool:
    """A title's capitals say little, so a name is known by its digits or by its capital within a sentence."""
    text = piece.text
    within = {found[0] for found in re.finditer(r"\b[A-Z]\w+", text) if not opens_sentence(text, found.start())}
    return any(word in within or not word.isalpha() for word in words)


def _heading(piece: Evidence) -> str:
    parts = (_PLACE.sub("", part) for part in piece.where.split(" > "))
    return " ".join(part for part in parts if part != piece.title)


def _path(piece: Evidence) -> str:
    steps = re.sub(r"^\w+://[^/]*|\.\w+$", "", unquote(piece.url))
    return " ".join(word for word in re.split(r"[/_ ]", _AGE.sub(" ", steps.replace("_", " "))) if len(word) > 1)

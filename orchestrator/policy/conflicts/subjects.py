"""Whether two passages speak of one thing, going by their titles, headings and folders.

Titles that differ only in date or standing are versions of one document. Titles cut to one pattern, "Leeds office"
and "Oslo office", are about two things. So are those that each have a name of their own.
"""

import re
from enum import Enum, auto
from urllib.parse import unquote

from orchestrator.model.values import Evidence
from orchestrator.policy.conflicts.age import VERSION, outranks, replaces
from orchestrator.policy.conflicts.statements import IDLE, Assertion
from orchestrator.text.dates import DATE, YEAR
from orchestrator.text.names import opens_sentence
from orchestrator.text.terms import is_acronym, is_stop_word, stem, stems

_AGE = rf"(?i){DATE}|\b{YEAR}|{VERSION}|\bq[1-4]\b|^\d+(?:\.\d+)*\.? |\(\d\)$"
_PLACE = r"^(?:page|slide) \d.*|(?:^|, )rows? [\d-]+$| ?\(from .*\)$"
_STANDING = stems(
    "old new current latest previous final draft archive archived superseded obsolete outdated legacy copy update "
    "revised change edition version re fw fwd reminder alt neu aktuell entwurf archiv"
)
_GENRES = stems(
    "policy handbook manual guide guideline faq memo notice announcement wiki intranet page note rules terms list "
    "procedure overview summary reference readme docs document mail email newsletter sheet datasheet specification "
    "changelog release"
)
_OFFICES = ("IT", "HR")
_RECORDS = stems("report meeting minutes invoice receipt statement results log order quotation agreement contract")
"""Each of these is about its own date or party, and a later one corrects nothing."""


class Kinship(Enum):
    VERSIONS = auto()
    INDEPENDENT = auto()
    APART = auto()


def kinship(a: Assertion, b: Assertion, question: str) -> Kinship:
    one, other = a.evidence, b.evidence
    known = stems(question) | (stems(a.text) & stems(b.text))
    titles = _label(one.title), _label(other.title)
    marked = any(piece.edition.mark or piece.edition.replaces for piece in (one, other))
    if titles[0].keys() & titles[1].keys() & _RECORDS and not marked:
        return Kinship.APART
    versions = titles[0].keys() == titles[1].keys() or replaces(one, other) or replaces(other, one)
    sections = _label(f"{_heading(one)} {a.lead_in}"), _label(f"{_heading(other)} {b.lead_in}")
    own = _own(sections[0], b, known), _own(sections[1], a, known)
    if all(own) and (versions or a.run == b.run or sections[0].keys() & sections[1].keys()):
        return Kinship.APART
    if versions:
        return Kinship.APART if _filed_apart(one, other) and not marked else Kinship.VERSIONS
    if _has_name(own[0], one) or _has_name(own[1], other) or _titled_apart(a, b, known):
        return Kinship.APART
    return Kinship.INDEPENDENT


def _filed_apart(one: Evidence, other: Evidence) -> bool:
    """As aurora/specs.md and borealis/specs.md are. Where a title and two dates say more, file names do not count."""
    title = _label(one.title).keys()
    dated = bool(title - _GENRES) and (outranks(one, other) or outranks(other, one))
    paths = (_path(piece.url.rpartition("/")[0] if dated else piece.url) for piece in (one, other))
    mine, theirs = (_label(path).keys() - _GENRES - title for path in paths)
    return bool(mine - theirs and theirs - mine)


def _titled_apart(a: Assertion, b: Assertion, known: frozenset[str]) -> bool:
    titles = _label(a.evidence.title), _label(b.evidence.title)
    own = _own(titles[0], b, known), _own(titles[1], a, known)
    if _has_name(own[0], a.evidence) or _has_name(own[1], b.evidence):
        return True
    genres = titles[0].keys() & _GENRES, titles[1].keys() & _GENRES
    shared = titles[0].keys() & titles[1].keys()
    if not all(own):  # one may be the other's special case: "Travel policy for contractors"
        return any(own) and genres[0] == genres[1] and bool(shared - _GENRES) and a.run == b.run
    # Each has a topic of its own. Only statements that name their subject, in papers of one house, can meet then.
    dated = all(each.evidence.date or each.evidence.edition.since for each in (a, b))
    one_house = all(genres) or (dated and (any(genres) or any("(from " in each.evidence.where for each in (a, b))))
    return bool(shared) or not one_house or len(a.words & b.words) < 2


def _label(text: str) -> dict[str, str]:
    """Its words by their stems, less those that only tell its age. The A of "Model A" is a word."""
    words = re.findall(r"[^\W_]+", re.sub(_AGE, " ", text.replace("_", " ")))
    kept = (word for n, word in enumerate(words) if not is_stop_word(word) or (n and word.isupper()))
    return {stem(word): word for word in kept if stem(word) not in _STANDING}


def _own(label: dict[str, str], other: Assertion, known: frozenset[str]) -> list[str]:
    """The words of a label that neither the question nor the other passage accounts for."""
    held = known | _GENRES | IDLE | other.context
    return [
        word
        for key, word in label.items()
        if key not in held or (len(word) == 1 and word.isalpha() and f" {word}" not in other.evidence.title)
    ]


def _has_name(words: list[str], piece: Evidence) -> bool:
    """A title's capitals say little, so a name is known by its digits or by its capital within a sentence."""
    text = piece.text
    within = {found[0] for found in re.finditer(r"\b[A-Z]\w+", text) if not opens_sentence(text, found.start())}
    return any(word in within or not word.isalpha() or (is_acronym(word) and word not in _OFFICES) for word in words)


def _heading(piece: Evidence) -> str:
    parts = (re.sub(_PLACE, "", part) for part in piece.where.split(" > "))
    return " ".join(part for part in parts if part != piece.title)


def _path(url: str) -> str:
    steps = re.sub(r"^\w+://[^/]*|\.\w+$", "", unquote(url))
    return " ".join(word for word in re.split(r"[/_ ]", re.sub(_AGE, " ", steps.replace("_", " "))) if len(word) > 1)

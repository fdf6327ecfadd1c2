"""Terms and sentences, in any language, for whatever compares a question with a text without a model.

A question gives `terms` and a text gives `stems`; `term in stems(text)` says whether a reader would find it there.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, cached_property, lru_cache
from itertools import filterfalse
from math import log
from typing import Any, Self

from orchestrator.text.languages import UNSPACED_STOP_WORDS, language_of, possible_languages, stop_words
from orchestrator.text.spelling import fold as fold
from orchestrator.text.spelling import is_unspaced, pattern, plain, syllables, typed_words
from orchestrator.text.spelling import words as words
from orchestrator.text.word_forms import forms, halves, parts
from orchestrator.text.word_forms import stem as stem

ENGLISH_STOP_WORDS = stop_words("en")
_ABBREVIATIONS = "approx bros capt co col corp dr eg etc fig gen inc jr lt ltd mr mrs mt no prof rev sr st vol vs"
_NAMED = r"(?<=[a-z\d] )(?:May|Will)\b|(?<=\s--)\w+|(?<=`)\w+(?=`)|\b\w+(?=\(\))"
"""Where a stop word is a name: in May, --all, `from`, any()."""


class Term(str):
    """The stem of a question's word. It keeps the word, for a text in another language to stem in its own way."""

    word: str
    languages: tuple[str, ...]
    """Those that the question may be in."""
    has_forms: bool
    """It may stand in a text that lacks its stem."""

    def __new__(cls, key: str, word: str = "", languages: tuple[str, ...] = ()) -> Self:
        term = super().__new__(cls, key)
        term.word, term.languages = word or key, languages
        term.has_forms = not (key.isupper() or (languages == ("en",) and term.word.isascii()))
        return term


class _Text:
    """A text, stemmed in a further language when a term first asks for that."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._held: dict[str, frozenset[str]] = {}

    @cached_property
    def _languages(self) -> tuple[str, ...]:
        return possible_languages(self._text)

    def holds(self, term: Term) -> bool:
        """Either may be too short to tell its language, or be taken for a neighbouring one, so both are tried."""
        if (english := self._languages == ("en",)) and term.word.isascii():
            return False
        asked = () if english else term.languages
        for language in dict.fromkeys([*self._languages, *asked] or ["en"]):
            if language == "en" and term.word.isascii():  # its one form has been looked for
                continue
            held = self._stems_in(language)
            whole = not held.isdisjoint((term, *forms(term.word, language)))
            if whole or halves(term.word, language, held.__contains__):
                return True
        return False

    def _stems_in(self, language: str) -> frozenset[str]:
        if language not in self._held:
            typed = set(typed_words(self._text))
            found = (made(word, language) for word in typed for made in (forms, parts))
            self._held[language] = frozenset(map(stem, typed)).union(*found)
        return self._held[language]


class Stems(frozenset[str]):
    """The stems of some texts. A `Term` that is not among them is also looked for in its other forms."""

    texts: tuple[_Text, ...] = ()

    def __contains__(self, term: object) -> bool:
        if frozenset.__contains__(self, term):
            return True
        return isinstance(term, Term) and term.has_forms and any(text.holds(term) for text in self.texts)

    def among(self, wanted: Sequence[str]) -> frozenset[str]:
        """Those that it holds, in a third of the time that asking for each takes."""
        found = self.intersection(wanted)
        others = [term for term in wanted if isinstance(term, Term) and term.has_forms and term not in found]
        return found.union([term for text in self.texts for term in others if text.holds(term)])

    def __or__(self, other: Set[Any]) -> "Stems":
        return joined([self, other])

    def issuperset(self, other: Iterable[object]) -> bool:
        return all(term in self for term in other)

    def isdisjoint(self, other: Iterable[object]) -> bool:
        return not any(term in self for term in other)


def joined(held: Iterable[Set[str]]) -> Stems:
    """The stems of several texts as one."""
    held = list(held)
    whole = Stems(frozenset[str]().union(*held))
    whole.texts = tuple(text for one in held if isinstance(one, Stems) for text in one.texts)
    return whole


def is_stop_word(word: str, language: str | None = None) -> bool:
    """In that language, or else in English. One in capitals is a name: WHO, US, IT."""
    return not is_acronym(word) and word.lower() in _as_typed(language or "en")


def is_acronym(word: str) -> bool:
    return 1 < len(word) <= 6 and word.isupper() and word.isalpha()


@cache
def _as_typed(language: str) -> frozenset[str]:
    """With their accents or without, but with no others: Swedish "är" is one, and "år" is a year."""
    return stop_words(language).union(map(fold, stop_words(language)))


def typed_keywords(text: str) -> list[str]:
    """The words that carry meaning, in order and as typed."""
    language = language_of(text)
    if text.isupper() and len(text.split()) > 2:  # shouting, and no names
        text = text.lower()
    if language in UNSPACED_STOP_WORDS:
        text, language = pattern(UNSPACED_STOP_WORDS[language]).sub(" ", plain(text)), None
    names = set(pattern(_NAMED).findall(text))
    return [word for word in typed_words(text) if word in names or not is_stop_word(word, language)]


def keywords(text: str) -> tuple[str, ...]:
    """The distinct words that carry meaning, folded."""
    return tuple(dict.fromkeys(map(fold, typed_keywords(text))))


@lru_cache(maxsize=1024)
def terms(text: str) -> tuple[str, ...]:
    """The distinct stems that a question asks about, in order. One made only of stop words keeps those."""
    return typed_terms(text)


def typed_terms(text: str) -> tuple[Term, ...]:
    """The same, for whoever needs the words as they were typed."""
    language = language_of(text)

    def term(word: str) -> Term:
        only_in_capitals = is_acronym(word) and is_stop_word(word.lower(), language)
        return Term(word if only_in_capitals else stem(word), word, possible_languages(text))

    return tuple(dict.fromkeys(map(term, typed_keywords(text) or words(text))))


@lru_cache(maxsize=1024)  # a passage is weighed when it is taken, judged, followed up and quoted
def stems(text: str) -> Stems:
    """Every stem that a text holds, with the parts of its identifiers, and its words in capitals as they stand."""
    typed = set(typed_words(text))
    if "_" in text or not text.isascii():
        typed.update([part for word in typed if "_" in word for part in word.split("_")])
    found = [*map(stem, typed), *filter(is_acronym, filter(str.isupper, typed))]
    for word in () if text.isascii() else filterfalse(str.isascii, typed):
        found += syllables(word) if is_unspaced(word) else forms(word, None)
    held = Stems(found)
    held.texts = (_Text(text),)
    return held


def rarity(wanted: Iterable[str], texts: Sequence[frozenset[str]]) -> dict[str, float]:
    """Weigh each term by how few of the texts hold it."""
    return {term: log(2 + len(texts) / (1 + sum([term in text for text in texts]))) for term in wanted}


def coverage(weights: Mapping[str, float], held: frozenset[str]) -> float:
    """The share of the terms' weight that a text holds."""
    return sum([weight for term, weight in weights.items() if term in held]) / (sum(weights.values()) or 1)


def is_english(text: str) -> bool:
    """False only on a sign of another language, or for a long text with no sign of English."""
    if language := language_of(text):
        return language == "en"
    found = words(text)
    return sum(word in ENGLISH_STOP_WORDS and len(word) > 1 for word in found) >= len(found) // 40


def sentences(text: str) -> list[tuple[int, int]]:
    """Where each sentence, table row or line starts and ends."""
    spans = []
    start = 0
    for stop in pattern(r"[.!?][\"'”’)\]]{0,3}[ \t]+|[。！？؟।]|\n|\Z").finditer(text):
        if stop.group().startswith((".", "!", "?")) and _runs_on(text, stop.start(), stop.end()):
            continue
        piece = text[start : stop.end()]
        if piece.strip():
            spans.append((start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
        start = stop.end()
    return spans


def _runs_on(text: str, mark: int, after: int) -> bool:
    last = pattern(r"[\s(]").split(text[max(0, mark - 12) : mark])[-1]
    initial = len(last.rpartition(".")[2]) == 1 and last[-1].isalpha()
    numbering = last.replace(".", "").isdigit() and text[max(0, mark - len(last) - 1) : mark - len(last)] in ("", "\n")
    return text[after : after + 1].islower() or initial or numbering or f" {last.lower()} " in f" {_ABBREVIATIONS} "

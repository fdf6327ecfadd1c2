"""What a word is matched by. The index and the judges share these, so that what one finds the other sees.

Every word has one `stem`, which depends on its script alone, so a word always finds itself, whatever language the
question or the text was taken for. Where a language is known, the word has that language's `forms` and `parts` too.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain

from orchestrator.text.languages import script_language, snowball
from orchestrator.text.spelling import fold, is_unspaced, pattern

_COMPOUNDING = frozenset(["de", "nl", "sv", "da", "no", "fi", "et", "hu"])
_PART = 4
"""The fewest letters that are looked for inside a compound. With three, "Ort" would be found in "Antwort"."""
_REST = 3
_MAX_WORD = 48
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_JOINED_ON = {"he": "ו?(?:ש|כש)?[בלכמ]?ה?", "ar": "[وف]?(?:[بك]?ال|لل|[بل])?"}
"""The articles, conjunctions and prepositions that are written as the first letters of the next word."""


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """By the stemmer of its script's main language, which for Latin is English. Identifiers and numbers stay whole."""
    word = fold(word)
    return snowball(word, "en" if word.isascii() else script_language(word[0])) if _is_word(word) else word


@lru_cache(maxsize=30_000)
def forms(word: str, language: str | None) -> tuple[str, ...]:
    """Its further stems: as the language has it, with its accents and without, and as typed where there is no ü."""
    word = word.lower()
    if not _is_word(word):
        return ()
    found = [stem(spelt)] if (spelt := word.translate(_UMLAUTS)) != word else []
    script = script_language(word[0])
    if language not in (None, "en", script) and bool(script) == (language == "fa"):
        found += (fold(snowball(spelling, language)) for spelling in (word, fold(word)))
    if script in _JOINED_ON:
        bare = fold(word)
        joined = pattern(_JOINED_ON[script]).fullmatch
        found += (stem(bare[at:]) for at in range(1, min(5, len(bare) - 2)) if joined(bare[:at]))
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=30_000)
def parts(word: str, language: str | None) -> tuple[str, ...]:
    """The stems of all that may be a part of a compound. With no dictionary, most are no words."""
    cuts = _cuts(word, language)
    # A part in the middle is known by the s that links it to the next: Kranken-versicherung-s-beitrag.
    linked = (first[:-1] for first, last in cuts if first.endswith("s") and len(last) >= _PART)
    middles = (last for first in linked for _, last in _cuts(first, language))
    found = (part for part in chain(*cuts, middles) if len(part) >= _PART)
    return tuple(dict.fromkeys(_stem_in(part, language) for part in found))


def halves(word: str, language: str | None, is_held: Callable[[str], bool]) -> tuple[str, ...]:
    """The stems of the two words that a question's compound is made of, if a text holds both. Else none."""
    return next((cut for cut in _possible_halves(word, language) if all(map(is_held, cut))), ())


@lru_cache(maxsize=1024)
def _possible_halves(word: str, language: str | None) -> list[tuple[str, ...]]:
    cuts = sorted(_cuts(word, language), key=lambda cut: -min(map(len, cut)))
    return [tuple(_stem_in(part, language) for part in cut) for cut in cuts if min(map(len, cut)) >= _PART]


def _cuts(word: str, language: str | None) -> list[tuple[str, str]]:
    if language not in _COMPOUNDING or not _is_word(word):
        return []
    word = word.lower()
    return [(word[:at], word[at:]) for at in range(_REST, len(word) - _REST + 1)]


def _stem_in(word: str, language: str | None) -> str:
    return fold(snowball(word, language))


def _is_word(word: str) -> bool:
    spelt = word.isalpha() or not pattern(r"[\d_#+]|^$").search(word)
    return spelt and len(word) <= _MAX_WORD and not is_unspaced(word)

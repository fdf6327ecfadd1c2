"""Queries that fit a search engine."""

import re

from orchestrator.model.settings import Settings
from orchestrator.text.languages import MARKS, language_of
from orchestrator.text.spelling import UNSPACED
from orchestrator.text.terms import fold, is_stop_word


def fit(query: str, characters: int, words: int = 1000) -> str:
    """The query, shortened to what an engine takes. The ask of a long text mostly stands in its last question."""
    query = " ".join(query.split())
    if len(query) <= characters and query.count(" ") < words:
        return query
    sentences = re.split(r"(?<=[.?!])\s|(?<=[。？！])", query)
    asks = [sentence for sentence in reversed(sentences) if sentence.endswith(("?", "？"))]
    kept: dict[str, str] = {}
    room, language = characters + 1, language_of(query)
    for word in " ".join([*asks, *sentences]).split():
        word = word.strip(".,;:?!()\"'“”")[:characters]
        if 0 < len(word) < room and len(kept) < words and not is_stop_word(word, language) and fold(word) not in kept:
            kept[fold(word)] = word
            room -= len(word) + 1
    return " ".join(kept.values()) or " ".join(query.split()[:words])[:characters]


def with_sites(query: str, settings: Settings, characters: int, words: int = 1000) -> str:
    """The query with `site:` operators for the domain lists, where these leave it at least half of the room."""
    if settings.include_domains:
        sites = " OR ".join(f"site:{domain}" for domain in settings.include_domains)
        sites = f"({sites})" if len(settings.include_domains) > 1 else sites
    else:
        sites = " ".join(f"-site:{domain}" for domain in settings.exclude_domains)
    if not sites or len(sites) > characters / 2 or len(sites.split()) > words / 2:
        return fit(query, characters, words)
    return f"{fit(query, characters - len(sites) - 1, words - len(sites.split()))} {sites}"


def search_words(query: str) -> list[str]:
    """The distinct words that carry meaning, as typed. A capital keeps the "Los" of "Los Angeles", and vitamin D."""
    found: dict[str, str] = {}
    pattern = rf"[{UNSPACED}]+|[^\W{UNSPACED}](?:[^\W{UNSPACED}]|[{MARKS}]|\.(?=\d))*"
    typed: list[str] = re.findall(pattern, query)
    for position, word in enumerate(typed):
        in_a_name = position and word.istitle() and "".join(typed[position + 1 : position + 2]).istitle()
        a_label = position and len(word) == 1 and word.isupper() and word != "I" and not query.isupper()
        if not is_stop_word(word, language_of(query)) or (in_a_name and len(word) > 1) or a_label:
            found.setdefault(fold(word), word)
    return list(found.values()) or [word.lower() for word in typed]


def most_telling(words: list[str], query: str) -> list[str]:
    return sorted(words, key=lambda word: -_weight(word, query))


def _weight(word: str, query: str) -> float:
    """A guess at how surely the wanted page holds the word, and few others do."""
    if len(word) == 1 and word.isupper():  # it tells only beside its noun
        return 5
    name = word[0].isupper() and not re.search(rf"(?:^|[.?!]\s)\W*{re.escape(word)}\b", query)
    code = "_" in word or any(letter.isupper() or letter.isdigit() for letter in word[1:])
    inflected = word.endswith(("ed", "ing", "ly", "est"))
    return 10 * (name or code) + min(len(word), 9) - 4 * inflected

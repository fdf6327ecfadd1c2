"""Queries that fit a search engine."""

import re

from orchestrator.model.settings import Settings
from orchestrator.text.languages import language_of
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

"""MediaWiki finds only pages that hold every word of a search, and a question has words that its answer lacks."""

import re
from collections.abc import Awaitable, Callable

from orchestrator.model.values import Result
from orchestrator.text.languages import MARKS, language_of
from orchestrator.text.spelling import UNSPACED
from orchestrator.text.terms import fold, is_stop_word, keywords, stem

MAX_QUERY = 300
MAX_WORDS = 12
MAX_HITS = 10
MAX_SEARCHES = 6

Search = Callable[[str], Awaitable[tuple[Result, ...]]]


async def find(query: str, search: Search, *, stems_itself: bool) -> tuple[Result, ...]:
    """Search for all the words. Failing that, start from the most telling, and add each that still leaves hits.

    No search holds an operator, such as `-word` or `insource:`, from the query.
    """
    if not (words := _words(query)):
        return ()
    # Unspaced text is first left to the wiki to divide, and after that asked for in pairs of characters.
    parts = [part for word in words for part in (keywords(word) if re.match(f"[{UNSPACED}]", word) else [word])]
    telling = sorted(parts, key=lambda word: -_weight(word, query))
    whole = _joined(words if len(words) <= MAX_WORDS else telling[:MAX_WORDS] or words)
    if found := await search(whole):
        return found
    kept: list[str] = []
    for word in telling[: MAX_SEARCHES - 1]:
        trial = [*kept, word if stems_itself else _any_ending(word)]
        if (text := _joined(trial)) != whole and (hits := await search(text)):
            kept, found = trial, (*hits, *(wider for wider in found if wider.url not in {hit.url for hit in hits}))
            if len(hits) < MAX_HITS:  # there are no others to tell them from
                break
    return found[:MAX_HITS]


def _words(query: str) -> list[str]:
    """The distinct words that carry meaning, as typed. A capital keeps the "Los" of "Los Angeles"."""
    found: dict[str, str] = {}
    pattern = rf"[{UNSPACED}]+|[^\W{UNSPACED}](?:[^\W{UNSPACED}]|[{MARKS}]|\.(?=\d))*"
    typed: list[str] = re.findall(pattern, query)
    for position, word in enumerate(typed):
        in_a_name = position and word.istitle() and "".join(typed[position + 1 : position + 2]).istitle()
        if not is_stop_word(word, language_of(query)) or (in_a_name and len(word) > 1):
            found.setdefault(fold(word), word)
    return list(found.values()) or [word.lower() for word in typed]


def _weight(word: str, query: str) -> float:
    """A guess at how surely the wanted page holds the word, and few others do."""
    name = word[0].isupper() and not re.search(rf"(?:^|[.?!]\s)\W*{re.escape(word)}\b", query)
    code = "_" in word or any(letter.isupper() or letter.isdigit() for letter in word[1:])
    inflected = word.endswith(("ed", "ing", "ly", "est"))
    return 10 * (name or code) + min(len(word), 9) - 4 * inflected


def _any_ending(word: str) -> str:
    """A wiki without CirrusSearch knows no stems, but does know prefixes."""
    root = stem(word)
    while not fold(word).startswith(root):  # the stem of "query" is "queri"
        root = root[:-1]
    return f"{root}*" if len(root) >= 4 and word.isalpha() and word.islower() else word


def _joined(words: list[str]) -> str:
    text = " ".join(words)
    return text if len(text) <= MAX_QUERY else text[: MAX_QUERY + 1].rpartition(" ")[0] or text[:MAX_QUERY]

"""MediaWiki finds only pages that hold every word of a search, and a question has words that its answer lacks."""

import re
from collections.abc import Awaitable, Callable

from adapters.sources.web.queries import most_telling, search_words
from orchestrator.model.values import Result
from orchestrator.text.spelling import UNSPACED
from orchestrator.text.terms import fold, keywords, stem

MAX_QUERY = 300
MAX_WORDS = 12
MAX_HITS = 10
MAX_SEARCHES = 6

Search = Callable[[str], Awaitable[tuple[Result, ...]]]


async def find(query: str, search: Search, *, stems_itself: bool) -> tuple[Result, ...]:
    """Search for all the words. Failing that, start from the most telling, and add each that still leaves hits.

    No search holds an operator, such as `-word` or `insource:`, from the query.
    """
    if not (words := search_words(query)):
        return ()
    # Unspaced text is first left to the wiki to divide, and after that asked for in pairs of characters.
    parts = [part for word in words for part in (keywords(word) if re.match(f"[{UNSPACED}]", word) else [word])]
    telling = most_telling(parts, query)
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


def _any_ending(word: str) -> str:
    """A wiki without CirrusSearch knows no stems, but does know prefixes."""
    root = stem(word)
    while not fold(word).startswith(root):  # the stem of "query" is "queri"
        root = root[:-1]
    return f"{root}*" if len(root) >= 4 and word.isalpha() and word.islower() else word


def _joined(words: list[str]) -> str:
    text = " ".join(words)
    return text if len(text) <= MAX_QUERY else text[: MAX_QUERY + 1].rpartition(" ")[0] or text[:MAX_QUERY]

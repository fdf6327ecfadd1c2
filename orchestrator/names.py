"""Names in a text: runs of capitalised words, and identifiers. They are what leads from one page to the next."""

import re

from orchestrator.terms import STOP_WORDS, words

_LINKS = frozenset(["of", "the", "de", "del", "der", "di", "da", "du", "la", "le", "van", "von", "al", "for", "upon"])
_MAX_WORD = 40
_MAX_NAME = 80


def names(text: str) -> list[tuple[int, int]]:
    """Where each starts and ends. A lone word that only opens a sentence is none, if the text has it in lower case."""
    spans: list[tuple[int, int]] = []
    joined = False
    previous = 0
    for match in re.finditer(r"\w+(?:[-’']\w\w+)*", text):
        word, gap = match.group(), text[previous : match.start()]
        after_initial = gap == ". " and bool(spans) and spans[-1][1] == previous and not text[previous - 2].isalnum()
        joined = joined and (gap == " " or after_initial)
        previous = match.end()
        if len(word) > _MAX_WORD:
            joined = False
        elif (word[0].isupper() or "_" in word.strip("_")) and (joined or word.lower() not in STOP_WORDS):
            start = spans.pop()[0] if joined and match.end() - spans[-1][0] <= _MAX_NAME else match.start()
            spans.append((start, match.end()))
            joined = True
        else:
            joined = joined and word in _LINKS
    return [(start, end) for start, end in spans if not _only_opens(text, start, end)]


def _only_opens(text: str, start: int, end: int) -> bool:
    word = text[start:end]
    return word.isalpha() and word.istitle() and opens_sentence(text, start) and f" {word.lower()} " in text


def opens_sentence(text: str, at: int) -> bool:
    return text[max(0, at - 3) : at].rstrip(" ")[-1:] in ("", ".", "?", "!", "\n", "|", ":")


def subject(title: str) -> str:
    """A title as other texts would mention it: less its numbering, a note in brackets and the name of its site."""
    bare = re.split(r" ?\(| [-–—|·] |, ", re.sub(r"^(?:[A-Z]?[\d.]+\.)\s+", "", title), maxsplit=1)[0]
    return bare or title


def phrase(text: str) -> str:
    """The words with a space on each side, so that `phrase(name) in phrase(text)` tells a mention."""
    return f" {' '.join(words(text))} "


def exact_words(question: str) -> list[str]:
    """Those that no other word can stand for: names, identifiers and numbers, as they were typed."""
    found = (
        token[0]
        for token in re.finditer(r"\w+", question)
        if any(character.isupper() or character.isdigit() or character == "_" for character in token[0])
        and not (token[0].istitle() and opens_sentence(question, token.start()))
    )
    return [word for word in dict.fromkeys(found) if len(word) <= _MAX_WORD and word.lower() not in STOP_WORDS]

"""Names in a text: runs of capitalised words, and identifiers. They are what leads from one page to the next."""

import re
from urllib.parse import unquote

from orchestrator.text.languages import language_of
from orchestrator.text.terms import Stems, is_stop_word, keywords, stems, terms, words

_LINKS = frozenset(["of", "the", "de", "del", "der", "di", "da", "du", "la", "le", "van", "von", "al", "for", "upon"])
_MAX_WORD = 40
_MAX_NAME = 80
_FOLDERS = 4
_NOT_THE_NAME = re.compile(r"^\w+://[^/]*|(?:\.[A-Za-z]\w{0,4}(?:\.gz)?)?(?:\?.*)?$")
_NUMBERED = re.compile(r"(?:^|, | > )(?:row|line)s? \d+(?:-\d+)?(?= > |$)")
_SEAM = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z]{2})(?=\d)|(?<=\d)(?=[A-Za-z]{2})")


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
        elif (word[0].isupper() or "_" in word.strip("_")) and (joined or _may_start(text, match)):
            start = spans.pop()[0] if joined and match.end() - spans[-1][0] <= _MAX_NAME else match.start()
            spans.append((start, match.end()))
            joined = True
        else:
            joined = joined and word in _LINKS
    return [(start, end) for start, end in spans if not _is_common(text, start, end)]


def _may_start(text: str, word: re.Match[str]) -> bool:
    return not is_stop_word(word[0], language_of(text)) or (len(word[0]) > 1 and not opens_sentence(text, word.start()))


def _is_common(text: str, start: int, end: int) -> bool:
    word = text[start:end]
    only_opens = word.isalpha() and word.istitle() and opens_sentence(text, start) and f" {word.lower()} " in text
    return only_opens or (word.istitle() and is_stop_word(word, language_of(text)))


def opens_sentence(text: str, at: int) -> bool:
    return text[max(0, at - 3) : at].rstrip(" ")[-1:] in ("", ".", "?", "!", "\n", "|", ":")


def subject(title: str) -> str:
    """A title as other texts would mention it: less its numbering, a note in brackets and the name of its site."""
    bare = re.split(r" ?\(| [-–—|·] |, ", re.sub(r"^(?:[A-Z]?[\d.]+\.)\s+", "", title), maxsplit=1)[0]
    return bare or title


def file_words(address: str) -> str:
    """The name of a file and of the folders nearest to it, as words. A line of a JSONL file has none."""
    path, _, line = address.partition("#")
    if line and path.lower().endswith(".jsonl"):
        return ""
    steps = _NOT_THE_NAME.sub("", path).split("/")[-1 - _FOLDERS :]
    name = unquote(" ".join(steps)).replace("_", " ")
    return " ".join(dict.fromkeys([*name.split(), *_SEAM.sub(" ", name).split()]))


def unnumbered(where: str) -> str:
    """A passage's place less its row or lines. Row 12 is no answer to "Which room has 12 seats?"."""
    return _NUMBERED.sub("", where) if "row" in where or "line" in where else where


def stems_at(url: str, *texts: str) -> Stems:
    """All that a passage says, with its title and heading, and with what the name of its file says for it."""
    return stems(" ".join(map(unnumbered, texts))) | stems(file_words(url))


def phrase(text: str) -> str:
    """The words with a space on each side, so that `phrase(name) in phrase(text)` tells a mention."""
    return f" {' '.join(words(text))} "


def exact_words(question: str) -> list[str]:
    """Those that no other word can stand for: names, identifiers and numbers, as they were typed."""
    question = re.sub(r"(?i)\b(?:y(?:es)?(?: ?/ ?| or )no?|true ?/ ?false)\b(?: ?/ ?n/?a\b)?", "", question)  # no names
    found = (
        token[0]
        for token in re.finditer(r"\w+", question)
        if any(character.isupper() or character.isdigit() or character == "_" for character in token[0])
        and not (token[0].istitle() and opens_sentence(question, token.start()))
    )
    meant = keywords(question)
    return [word for word in dict.fromkeys(found) if len(word) <= _MAX_WORD and set(words(word)) & set(meant)]


def leads(question: str, title: str, text: str) -> list[tuple[float, str]]:
    """The names that a text brings up and the question does not, each with its worth, best first.

    A name is worth most just after a word of the question: "written by X" for a question about the writer.
    """
    asked, titled = stems(question), stems(title)
    rest = frozenset(terms(question)) - titled
    worth: dict[str, float] = {}
    for start, end in names(text):
        own = terms(name := text[start:end].removesuffix("'s").removesuffix("’s"))
        if not (asked | titled).issuperset(own):
            before = len(stems(text[max(0, start - 45) : start]) & rest)
            worth[name] = max(worth.get(name, -9), 2 * min(before, 2) + 0.7 * min(len(own), 2) - start / 400)
    return sorted(((value, name) for name, value in worth.items()), key=lambda lead: -lead[0])

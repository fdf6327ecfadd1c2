"""A name in the question (a vendor, product, version or year) must be what a document is about."""

import re
from collections.abc import Iterable

from orchestrator.model.document import Document
from orchestrator.text.languages import language_of
from orchestrator.text.names import file_words, opens_sentence
from orchestrator.text.terms import fold, is_stop_word, keywords, stem

_MAX_NAMES = 12
_MAX_NAME = 60
_YEAR_OR_VERSION = r"(?:19|20)\d\d|v?\d+\.\d+\.\d+"
_SEAM = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|[._]"
_COURTESY = (
    r"(?i)\b(?:hi|hello|dear|thanks|thank you|regards|cheers),? \w+|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day"
)
_TOKEN = r"[^\W\u0e00-\uffff]+(?:\.[^\W\u0e00-\uffff]+)*"
"""Scripts with no capitals and no spaces end a name."""


def proper_names(question: str) -> list[str]:
    """Only where capitals mark a name, as they do not in German or in a title."""
    capitals = language_of(question) != "de" and not question.istitle() and not question.isupper()
    found: list[str] = []
    for token in re.finditer(_TOKEN, question := re.sub(_COURTESY, "", question)):
        word, before = token[0], question[max(0, token.start() - _MAX_NAME) : token.start()]
        plain = word.istitle() and word.isalpha() and (opens_sentence(question, token.start()) or is_stop_word(word))
        named = capitals and word[0].isalpha() and word.lower() != word and not plain and len(word) > 1 + word.isalpha()
        of_a_name = "." in word and bool(found) and before.endswith(f"{found[-1]} ")
        version = word[0].isdigit() and (of_a_name or before.lower().endswith("version "))
        if len(word) <= _MAX_NAME and (named or version or re.fullmatch(_YEAR_OR_VERSION, word) or "_" in word[1:-1]):
            found.append(word)
    return list(dict.fromkeys(found))[:_MAX_NAMES]


def unmentioned(question: str, url: str, title: str, document: Document, taken: str = "") -> tuple[str, ...]:
    """The question's names that stand nowhere in the document, its title or its address.

    `taken` is what may be quoted of it. Only there do plain words count as an acronym spelled out: a long text has
    words for any initials.
    """
    if not (names := proper_names(question)):
        return ()
    parts = dict.fromkeys(part for passage in document.passages for part in (passage.where, passage.text))
    every = (url.rpartition("//")[2], file_words(url), title, document.title, document.date or "", *parts)
    text = " ".join(part.lower() if part.isascii() else fold(part) for part in every)
    return tuple(name for name in names if not _written(name, text) and not _spelled_out(name, every, taken))


def _written(name: str, text: str) -> bool:
    """Inflected, or in several words."""
    name = re.sub(r"(?<=[A-Z]{3})[a-z]{1,3}$", "", name)  # VPCs, UPDATEd
    forms = [r"[\W_]?".join(re.escape(fold(part)) for part in re.split(_SEAM, name) if part)]
    if name.isalpha() and name.istitle() and len(root := stem(name).removesuffix("i")) > 3:
        forms.append(f"{re.escape(root)}[aeiy]?")
    end = r"(?!\d)" if name[-1].isdigit() else r"(?:e?s|e?d|ing)?(?![a-z])" if name.isascii() else ""
    before = r"\d" if name[0].isdigit() else "[a-z]"
    # The first character leads, so that the search can skip to it.
    return any(re.search(rf"{form[0]}(?<!{before}.){form[1:]}{end}", text) for form in forms if form[:1].isalnum())


def _spelled_out(name: str, texts: Iterable[str], taken: str) -> bool:
    if not (name.isalpha() and name.isupper() and len(name) <= 6):
        return False
    titled = r"[a-z]{2,20}[ -](?:(?:of|and|for) )?".join(name)
    plain = (found[0].replace("-", " ") for found in re.finditer(rf"\b{titled.lower()}[a-z]+", taken.lower()))
    return any(re.search(titled, text) for text in texts) or any(len(keywords(each)) == len(name) for each in plain)

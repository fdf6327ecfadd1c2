"""A name in the question (a vendor, product, version or year) must be what a document is about."""

import re

from orchestrator.model.document import Document
from orchestrator.text.languages import language_of
from orchestrator.text.names import file_words, opens_sentence
from orchestrator.text.terms import fold, is_stop_word, stem

_MAX_NAMES = 12
_MAX_NAME = 60
_YEAR_OR_VERSION = r"(?:19|20)\d\d|v?\d+\.\d+\.\d+"
_SEAM = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|[._]"


def proper_names(question: str) -> list[str]:
    """Only where capitals mark a name, as they do not in German or in a title."""
    capitals = language_of(question) != "de" and not question.istitle() and not question.isupper()
    found = []
    for token in re.finditer(r"\w+(?:\.\w+)*", question):
        word, before = token[0], question[max(0, token.start() - 8) : token.start()].lower()
        plain = word.istitle() and word.isalpha() and (opens_sentence(question, token.start()) or is_stop_word(word))
        named = capitals and word[0].isalpha() and word.lower() != word and not plain
        numbered = re.fullmatch(_YEAR_OR_VERSION, word) or (word[0].isdigit() and before.endswith("version "))
        if 2 < len(word) <= _MAX_NAME and (named or numbered or "_" in word.strip("_")):
            found.append(word)
    return list(dict.fromkeys(found))[:_MAX_NAMES]


def unmentioned(question: str, url: str, title: str, document: Document) -> tuple[str, ...]:
    """The question's names that stand nowhere in the document, its title or its address."""
    if not (names := proper_names(question)):
        return ()
    parts = dict.fromkeys(part for passage in document.passages for part in (passage.where, passage.text))
    about = (url.rpartition("//")[2], file_words(url), title, document.title, document.date or "")
    text = " ".join(part.lower() if part.isascii() else fold(part) for part in (*about, *parts))
    return tuple(name for name in names if not any(re.search(form, text) for form in _forms(name)))


def _forms(name: str) -> list[str]:
    """Patterns for how a text may write it: inflected, in several words, or spelled out."""
    name = re.sub(r"(?<=[A-Z]{3})[a-z]{1,3}$", "", name)  # VPCs, UPDATEd
    parts = [re.escape(fold(part)) for part in re.split(_SEAM, name)]
    forms = [r"[\W_]?".join(filter(None, parts))]
    if name.isalpha() and name.isupper() and len(name) <= 6:
        forms.append(r"[a-z]{2,20}[ -](?:(?:of|and|for) )?".join(name.lower()))
    elif name.isalpha() and name.istitle() and len(root := stem(name).removesuffix("i")) > 3:
        forms.append(re.escape(root))
    # The first letter leads, so that the search can skip to it.
    return [rf"{form[0]}(?<![a-z\d].){form[1:]}" if name[0].isalpha() else form for form in forms]

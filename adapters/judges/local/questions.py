"""What the grammar of an English question tells the reader."""

import re
from itertools import takewhile

from orchestrator.text.terms import ENGLISH_STOP_WORDS, keywords, sentences, stem, words

_ASKING = frozenset(["what", "which", "who", "whom", "whose", "when", "where", "why", "how"])
_NUMBER = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|half|twice)\b"
    r"|teen\b|(?:twen|thir|for|fif|six|seven|eigh|nine)ty\b|hundred|thousand|illion"
)
_MAX_WORDS = 45
_SAYS_ENOUGH = 3


def gist(question: str) -> str:
    """What the models are asked. Both learnt from short questions, and find nothing at all for a long story."""
    question = " ".join(question.split())
    if question.count(" ") < _MAX_WORDS:
        return question
    parts = [question[start:end] for start, end in sentences(question)]
    asking = [at for at, part in enumerate(parts) if part.endswith("?") or _ASKING.intersection(words(part)[:1])]
    # The last may only be a courtesy.
    first = last = max(reversed(asking), key=lambda at: len(keywords(parts[at])), default=len(parts) - 1)
    while first and len(keywords(" ".join(parts[first : last + 1]))) < _SAYS_ENOUGH:
        first -= 1
    return " ".join(" ".join(parts[first : last + 1]).split()[-_MAX_WORDS:])


def wants_a_fact(question: str) -> bool:
    """One name, number or date could answer it. Not so a way, a reason, a list, a yes or no, or a choice of two."""
    asks = question.lower()
    said = [word for word in words(asks) if word in _ASKING]
    several = r" or |\b(?:what|which|who) (?:are|were|happens|kinds|types|\w+[^sui]s (?:are|can|do))\b|differen"
    way = r"\bwhy\b|\bhow (?!(?:many|much|long|old|big|large|tall|high|far|often|soon)\b)"
    return len(said) > 0 and not re.search(f"{several}|{way}", asks)


def kind_asked(question: str) -> frozenset[str]:
    """The stems of what it asks for: "river" in "Along which river does it lie?"."""
    asked = re.search(r"\b(?:what|which)((?: [\w-]+){1,3})", question.lower())
    said = takewhile(lambda word: word not in ENGLISH_STOP_WORDS, words(asked[1]) if asked else ())
    return frozenset(map(stem, said))


def misfits(question: str, answer: str) -> bool:
    """The answer is not of the kind asked for: a number for "who", or none for "how many"."""
    asks = question.lower()
    numeric = bool(re.search(_NUMBER, answer, re.IGNORECASE))
    if re.search(r"\bhow (?:many|much|long|old|big|large)\b|\b(?:what|which) (?:year|date)\b|^when\b", asks):
        return not numeric
    named = re.search(r"^(?:who|where) |\b(?:what|which) (?:is |was )?(?:the )?(?:place|city|country|town)\b", asks)
    return bool(named) and (answer[:1].isdigit() or bool(re.search(r"\b\d{4}$", answer)))

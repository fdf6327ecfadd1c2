"""What the grammar of an English question tells the reader."""

import re
from itertools import takewhile

from orchestrator.text.names import subject
from orchestrator.text.terms import ENGLISH_STOP_WORDS, keywords, sentences, stem, stems, terms, words

_ASKING = frozenset(["what", "which", "who", "whom", "whose", "when", "where", "why", "how"])
_HELPING = frozenset(["is", "are", "was", "were", "do", "does", "did", "can", "could", "has", "have", "should", "will"])
_NUMBER = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|half|twice)\b"
    r"|teen|ty\b|hundred|thousand|illion"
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
    first = last = asking[-1] if asking else len(parts) - 1
    while first and len(keywords(" ".join(parts[first : last + 1]))) < _SAYS_ENOUGH:
        first -= 1
    return " ".join(" ".join(parts[first : last + 1]).split()[-_MAX_WORDS:])


def asking_part(question: str) -> str:
    """From the clause that asks onwards. What comes before it finds the page, and this finds the place in it."""
    for clause in re.finditer(r"(?:^|[.?!:,] | - )(?:and |so )?(\w+)", question):
        if clause[1].lower() in _ASKING | _HELPING:
            rest = question[clause.start(1) :]
            return rest if len(keywords(rest)) > 1 else question
    return question


def is_informal(question: str) -> bool:
    """Not one tidy sentence, as the reader learnt from. Its word then counts for less."""
    return not re.fullmatch(r"[A-Z].*\?", question) or len(sentences(question)) > 1 or " I " in question


def nesting(question: str) -> int:
    """How often it describes a thing by its tie to another, which may take a page of its own to resolve."""
    return len(
        re.findall(r"\w (?:who|whose|that|where|(?<!of )which) (?=\w)|['’]s |\b(?:the|an?) \w+ of (?:the )?", question)
    )


def is_choice(question: str) -> bool:
    """It offers alternatives."""
    return " or " in question


def kind_asked(question: str) -> frozenset[str]:
    """The stems of what it asks for: "river" in "Along which river does it lie?"."""
    asked = re.search(r"\b(?:what|which)((?: [\w-]+){1,3})", question.lower())
    said = takewhile(lambda word: word not in ENGLISH_STOP_WORDS, words(asked[1]) if asked else ())
    return frozenset(map(stem, said))


def is_closed(question: str) -> bool:
    """It wants yes or no, which no span of a text can be trusted to say."""
    said = words(question)
    return bool(said) and said[0] in _HELPING and _ASKING.isdisjoint(said) and not is_choice(question)


def misfits(question: str, answer: str) -> bool:
    """The answer is not of the kind asked for: a number for "who", or none for "how many"."""
    asks = question.lower()
    numeric = bool(re.search(_NUMBER, answer, re.IGNORECASE))
    if re.search(r"\bhow (?:many|much|long|old|big|large)\b|\b(?:what|which) (?:year|date)\b|^when\b", asks):
        return not numeric
    named = re.search(
        r"^(?:who|where|which) |\b(?:what|which) (?:is |was )?(?:the )?(?:place|city|country|town)\b", asks
    )
    return bool(named) and (answer[:1].isdigit() or bool(re.search(r"\b\d{4}$", answer)))


def rest_of(question: str, title: str, text: str, name: str) -> str | None:
    """The question with the part that a page has settled replaced by the name that it settled it with.

    "When did the maker of Widget close?", after a page on Widget that names Acme: "When did Acme close?"
    """
    if is_choice(question):
        return None
    tokens = list(re.finditer(r"\w+", question))
    said = ["".join(words(token[0])) for token in tokens]
    titled, held = frozenset(terms(subject(title))), stems(f"{title} {text}")
    asking = next((at for at, word in enumerate(said) if word in _ASKING and at < 3), None)
    if asking is None:
        asking = max((at for at, word in enumerate(said) if word in _ASKING), default=-9)

    def worth(at: int) -> float:
        word = said[at]
        if asking <= at <= asking + 1:
            return -99
        if word in ENGLISH_STOP_WORDS:
            return -0.01
        return 2 if stem(word) in titled else 1 if stem(word) in held else -1.5

    best, first, last, total, start = 0.0, 0, 0, 0.0, 0
    for at in range(len(said)):
        if total <= 0:
            total, start = 0.0, at
        total += worth(at)
        if total > best:
            best, first, last = total, start, at
    if best < 1.9:
        return None
    # The page gave a name for a thing that the question describes by its tie to another: "X's Y" or "the Y of X".
    before = question[: tokens[first].start()]
    after = question[tokens[last].end() :].removeprefix(")")
    if owned := re.match(r"['’]s? \w+", after):
        after = after[owned.end() :]
    else:
        before = re.sub(r"\b(?:the (?:\w+ ){1,2}of (?:the )?(?:\w+ )?|(?:the|an?) )[\"“]?$", "", before)
    rest = f"{before}{name}{after}"
    return rest if len(said) > last - first + 2 else None

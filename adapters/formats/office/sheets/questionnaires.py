"""What the columns of a questionnaire are usually called."""

import re
from collections.abc import Mapping

_QUESTION = r"questions?|fragen?|fragestellung|preguntas?|perguntas?|domand[ae]|vra(?:ag|gen)|pytanie|質問|问题"
_ANSWER = r"answers?|responses?|reply|antwort(?:en)?|réponses?|respuestas?|respostas?|rispost[ae]|antwoord|回答"
_YES_OR_NO = r"(?:y(?:es)? (?:or )?no?|ja nein|oui non|s[ií] no)(?: n ?a| partial(?:ly)?)*"
_NAMES = {
    # For each role, the surest name first.
    "question": (
        _QUESTION,
        rf"(?!answer|response)(?:\w+ ){{0,3}}(?:{_QUESTION})(?: text| description| request| requirement)?",
        r"(?:\w+ )?(?:requirements?|anforderung(?:en)?|exigences?|statements?)(?: text| description)?",
        r"control(?: text| description| specification)|criteri(?:a|on)|query",
    ),
    "answer": (
        _ANSWER,
        rf"(?!short|previous|prior|last|example|sample)(?:\w+ ){{0,3}}(?:{_ANSWER})(?: text| details?| \d{{4}})?",
    ),
    "short_answer": (rf"short answer|{_YES_OR_NO}", rf"\w+ {_YES_OR_NO}|compliant|complies"),
}
_PATTERNS = {role: [re.compile(name) for name in names] for role, names in _NAMES.items()}
_LONGEST = 80


def usual_columns(headings: Mapping[int, str]) -> dict[str, list[int]]:
    """The columns that may be the `question`, `answer` and `short_answer`. Two are listed where neither is likelier."""
    short = {column: text.casefold() for column, text in headings.items() if len(text) <= _LONGEST}
    bare = {column: _words(re.sub(r"\(.*\)|\[.*\]", "", text)) for column, text in short.items()}
    found = {}
    for role, patterns in _PATTERNS.items():
        matches = ([column for column, name in bare.items() if pattern.fullmatch(name)] for pattern in patterns)
        if columns := next(filter(None, matches), None):
            found[role] = columns
    return found


def says_yes_or_no(heading: str) -> bool:
    return bool(re.search(rf"\b{_YES_OR_NO}\b", _words(heading.casefold())))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", text))

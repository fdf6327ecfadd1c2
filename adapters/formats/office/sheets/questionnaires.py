"""A questionnaire's columns, by what they are usually called, and its rows as pairs of question and answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from adapters.formats.tables import Row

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
_REMARK = re.compile(r"(?i)comment|kommentar|remark|bemerkung|explan|erläuterung|detail|justif|additional|notes?\b")
_TICKS = {
    "yes": re.compile(r"yes|y|ja|oui|s[ií]"),
    "no": re.compile(r"no|n|nein|non"),
    "other": re.compile(r"n ?/? ?a|not applicable|partial(?:ly)?|partly|unknown"),
}
"""The headings of columns of which one gets a mark."""
_MARKS = frozenset("xX✓✔☑☒√")
_UNSURE = ("thin", "no_evidence", "paused", "pending", "invalid")
"""Of a row in a batch's own output, whose answer is only the nearest passage."""
_LONGEST = 80
_HEADER_WITHIN = 10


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


def tick_columns(headings: Mapping[int, str]) -> dict[int, str]:
    """Yes and No, side by side, and what stands with them. A "No" further off numbers the rows."""
    words = {at: word for at, text in headings.items() for word in _TICKS if _TICKS[word].fullmatch(text.casefold())}
    yes = [at for at, word in words.items() if word == "yes"]
    if len(yes) != 1:
        return {}
    run = {yes[0]: "yes"}
    for step in (1, -1):
        at = yes[0] + step
        while at in words and not (words[at] == "no" and "no" in run.values()):
            run[at] = words[at]
            at += step
    return run if "no" in run.values() else {}


def answered_only(table: Sequence[tuple[int, Row]]) -> list[tuple[int, Row]]:
    """A questionnaire's numbered rows, less its open questions: each would match its like, and answer nothing."""
    for index, (number, row) in enumerate(table[:_HEADER_WITHIN]):
        if answers := _answer_columns({column: cell.text for column, cell in row.items()}):
            status = [column for column, cell in row.items() if cell.text in ("status", "research_status")]
            marked = {column: replace(cell, header=True) for column, cell in row.items()}
            pairs = [
                (at, cells)
                for at, cells in table[index + 1 :]
                if not cells.keys().isdisjoint(answers)
                and not any(cells[column].text in _UNSURE for column in status if column in cells)
            ]
            return [*table[:index], (number, marked), *pairs]
    return list(table)


def answer_in(line: str) -> str:
    """What a quoted row of a questionnaire gives as its answer. Empty for any other text."""
    cells = dict(enumerate(cell.partition(": ") for cell in line.split(" | ")))
    cells |= {at: ("Yes/No", "", word) for at, cell in enumerate(line.split(" | ")) if (word := ticked(cell))}
    said = [cells[column][2] for column in _answer_columns({column: cell[0] for column, cell in cells.items()})]
    return ". ".join([*(text.rstrip(".") for text in said[:-1]), *said[-1:]])


def ticked(cell: str) -> str:
    """The heading, if a quoted row's cell is a mark under Yes, No or the like."""
    heading, _, mark = cell.partition(": ")
    return heading if mark in _MARKS and any(word.fullmatch(heading.casefold()) for word in _TICKS.values()) else ""


def _answer_columns(headings: Mapping[int, str]) -> list[int]:
    """With those for remarks. None unless this is a questionnaire's header."""
    found = usual_columns(headings)
    answers = [*tick_columns(headings), *found.get("short_answer", ()), *found.get("answer", ())]
    remarks = [column for column, text in headings.items() if len(text) <= _LONGEST and _REMARK.search(text)]
    asked = found.get("question")
    return [column for column in dict.fromkeys(answers + remarks) if column not in asked] if asked and answers else []


def says_yes_or_no(heading: str) -> bool:
    return bool(re.search(rf"\b{_YES_OR_NO}\b", _words(heading.casefold())))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", text))

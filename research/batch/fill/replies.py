"""What is written for one question, from the answers to its parts. What is not sure is not written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from adapters.formats.office.sheets.questionnaires import answer_in
from adapters.judges.local.verdicts.choices import yes_and_no
from research.batch.answers import SHEET_COLUMNS, STATUSES, Answer
from research.batch.fill.asking import Subquestion
from research.batch.fill.questions import ANSWERS, Question
from research.batch.forms.cells import text_of
from stores.journal.batch_listing import ENDED

_OPENING = re.compile(r"(?i)(?:yes|no|y|n)(?=$|[.,;!]| [-–])")
_UNFIT = "The cell takes one of a few words, and none was settled. Choose it from the quote."


@dataclass(frozen=True, slots=True)
class FilledRow:
    status: str
    texts: dict[str, str]
    """For the question's `targets`."""
    gap: str = ""
    """Why an answer that was found is not written."""


def reply_to(question: Question, answers: Sequence[tuple[Subquestion, Answer]], folder: Path) -> FilledRow:
    denied = answers[0][1].standing == "answered" and _verdict(answers[0][1]) == "no"
    needed = [(part, answer) for part, answer in answers if not (part.if_yes and denied)]
    statuses = {answer.standing for _, answer in needed}
    status = max(statuses, key=STATUSES.index)
    if status in ENDED and len(statuses) > 1:
        status = "thin"
    texts = _texts(question, needed, folder) if status == "answered" else {}
    written = [texts.get(role) for role in ANSWERS if role in question.targets]
    if status == "answered" and not written[0 if any(part.polar for part, _ in needed) else -1]:
        return FilledRow("thin", {"status": "thin"}, _UNFIT)
    return FilledRow(status, texts | {"status": status})


def _texts(question: Question, answers: Sequence[tuple[Subquestion, Answer]], folder: Path) -> dict[str, str]:
    rows = [map(text_of, answer.as_cells(folder)) for _, answer in answers]
    columns = zip(SHEET_COLUMNS, zip(*rows, strict=True), strict=True)
    texts = {name: "\n".join(dict.fromkeys(filter(None, cells))) for name, cells in columns}
    texts["evidence"] = "\n".join(dict.fromkeys(str(each) for _, answer in answers for each in answer.cited(folder)))
    shorts = {_verdict(answer).capitalize() or answer.short_answer for _, answer in answers}
    verdicts = {_verdict(answer).capitalize() for part, answer in answers if part.polar}
    short = shorts if question.choices or not verdicts else verdicts
    texts["short_answer"] = short.pop() if len(short) == 1 else ""
    if "short_answer" in question.targets:
        texts["answer"] = _in_words(answers, with_verdicts=False)
        if question.yes_or_no and not question.choices and texts["short_answer"] not in ("Yes", "No"):
            texts["short_answer"] = ""
    elif question.yes_or_no:
        texts["answer"] = texts["short_answer"] if all(_verdict(answer) for _, answer in answers) else ""
    else:
        texts["answer"] = _in_words(answers, with_verdicts=True)
    for role, column in question.targets.items():
        ticked = role == "short_answer" and question.ticks
        if role in ANSWERS and not ticked and (listed := question.cells.choices(question.row, column)) != ():
            chosen = {_brief(answer).casefold() for _, answer in answers}
            texts[role] = next((choice for choice in listed or () if chosen == {choice.casefold()}), "")
    return texts


def _in_words(answers: Sequence[tuple[Subquestion, Answer]], *, with_verdicts: bool) -> str:
    """From an earlier questionnaire, that is the approved answer without its question."""
    lines: dict[str, str] = {}
    for _, answer in answers:
        if answer.edited:
            verdict, text = _verdict(answer), answer.text or answer.short_answer
            lines[text] = (
                f"{verdict.capitalize()}. {text}" if verdict and with_verdicts and not _OPENING.match(text) else text
            )
            continue
        first, *others = answer.text.split("\n")
        verdict, approved = _verdict(answer), answer_in(first)
        if opening := _OPENING.match(approved):
            # The old question may have been put the other way round. Then its yes or no is wrong without it.
            if verdict in yes_and_no([opening[0]]):
                lines[first] = approved
                continue
            approved = first
        text = approved or "\n".join([first, *(line for line in others if not answer_in(line))])
        lines.setdefault(text, f"{verdict.capitalize()}. {text}" if verdict and with_verdicts else text)
    return "\n".join(lines.values())


def _verdict(answer: Answer) -> str:
    """`yes`, `no`, or empty."""
    return next(iter(yes_and_no([_brief(answer)])), "")


def _brief(answer: Answer) -> str:
    """A person may have typed the one word as the answer."""
    return answer.short_answer or (answer.text if answer.edited else "")

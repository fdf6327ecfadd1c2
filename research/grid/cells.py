"""What one cell of a grid says at a glance."""

from orchestrator.text.passages import shorten
from research.batch.answers import Answer
from research.batch.forms.cells import StyledText
from research.render.text import inert, one_line

UNREADABLE = "Could not be read"
ABSENT = "Not in this document"
UNCLEAR = "No clear answer in this document"
UNSEEN = "Not found, but not all was read"
UNSURE = "To review"
NOT_YET = "Not ended yet"
_GLANCE = 240
_LEFT_UNREAD = ("Not searched", "Searched in part", "Withheld", "Could not", "The run stopped early")
"""How the gaps begin that say so."""


def glance(answer: Answer, link: str = "") -> StyledText:
    if not (review := answer.review):
        return _unreviewed(answer, link)
    if answer.rejected:
        return StyledText(inert(f"Rejected by {review.reviewer}"), link, answer.standing)
    said = answer.short_answer or (answer.text if answer.edited else answer.text.partition("\n")[0])
    text = shorten(one_line(said), _GLANCE) if answer.standing == "answered" else _unreviewed(answer, link).text
    return StyledText(inert(f"{text} ({review.verdict} by {review.reviewer})"), link, answer.standing)


def _unreviewed(answer: Answer, link: str) -> StyledText:
    """Only an answer that can be acted on stands bare. One that is probably wrong stays in the evidence."""
    confidence = answer.result.confidence if answer.result else None
    unlikely = answer.status == "thin" and confidence is not None and confidence < 0.5
    if answer.result and answer.result.claims and not unlikely:
        text = shorten(one_line(answer.short_answer or answer.result.claims[0].text), _GLANCE)
        return StyledText(text if answer.status == "answered" else f"{UNSURE}: {text}", link, answer.status)
    if answer.status not in ("thin", "no_evidence"):
        return StyledText(UNREADABLE if answer.row.problem else NOT_YET, link, answer.status)
    if any(gap.startswith(_LEFT_UNREAD) for gap in answer.gaps):
        return StyledText(UNSEEN, link, "thin")
    return StyledText(UNCLEAR if unlikely else ABSENT, link, answer.status)

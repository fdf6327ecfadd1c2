"""What a report holds besides its sections, for each form to draw in its own way."""

from dataclasses import dataclass

from orchestrator.model.result import Claim, ReportSection, RunResult
from orchestrator.text.wording import under_heading
from research.render.text import is_bare_quote, one_line

_LONGEST_CELL = 240


@dataclass(frozen=True, slots=True)
class CitedText:
    text: str
    sources: list[int]

    @classmethod
    def of(cls, claim: Claim, text: str = "") -> "CitedText":
        said = text or f"{claim.text}{' (inferred)' if claim.kind == 'inferred' else ''}"
        return cls(said, list(dict.fromkeys(citation.source for citation in claim.citations)))

    @property
    def marks(self) -> str:
        return "".join(f" [{n}]" for n in self.sources)


@dataclass(frozen=True, slots=True)
class ComparisonTable:
    subjects: list[str]
    rows: dict[str, list[CitedText]]
    """By aspect, with a cell for each subject."""


def summary(result: RunResult) -> list[tuple[str, Claim]]:
    """Each claim of a report's summary, with the heading of its section."""

    def heading(claim: Claim) -> str:
        return next((s.heading for s in result.sections if any(claim.text in own.text for own in s.claims)), "")

    return [(heading(claim), claim) for claim in result.claims if result.is_report]


def comparison(result: RunResult) -> ComparisonTable | None:
    cells = {(s.subject, s.aspect): s for s in result.sections if s.subject and s.aspect}
    if not cells:
        return None
    subjects, aspects = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    return ComparisonTable(subjects, {aspect: [_cell(cells.get((s, aspect))) for s in subjects] for aspect in aspects})


def _cell(section: ReportSection | None) -> CitedText:
    if not section or not section.claims:
        return CitedText("not found", [])
    claims, short = section.claims, section.short_answer
    claim = next((claim for claim in claims if short and short in claim.text), claims[0])
    said = short or one_line(_body(claim) if is_bare_quote(claim) else CitedText.of(claim).text, _LONGEST_CELL)
    return CitedText.of(claim, said if section.status == "answered" else f"Not sure: {said}")


def _body(claim: Claim) -> str:
    """Less the terms that a definition opens with."""
    lines, kinds = claim.text.split("\n"), claim.citations[0].kinds
    return " ".join(lines[len(kinds) - len(kinds.lstrip("d")) :]) or claim.text


def gaps(result: RunResult) -> tuple[list[str], list[str]]:
    """The sections that fell short, and all other gaps."""
    short = [
        under_heading(section.heading, section.note) for section in result.sections if section.status != "answered"
    ]
    return [gap for gap in result.gaps if gap in short], [gap for gap in result.gaps if gap not in short]

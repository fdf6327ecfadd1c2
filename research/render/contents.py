"""What a report holds besides its sections, for each form to draw in its own way."""

from dataclasses import dataclass

from orchestrator.model.result import Claim, ReportSection, RunResult
from research.render.text import one_line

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
class Comparison:
    subjects: list[str]
    rows: dict[str, list[CitedText]]
    """By aspect, with a cell for each subject."""


def summary(result: RunResult) -> list[tuple[str, Claim]]:
    """Each claim of a report's summary, with the heading of its section."""

    def heading(claim: Claim) -> str:
        return next((s.heading for s in result.sections if any(claim.text in own.text for own in s.claims)), "")

    return [(heading(claim), claim) for claim in result.claims if result.is_report]


def comparison(result: RunResult) -> Comparison | None:
    cells = {(s.subject, s.aspect): s for s in result.sections if s.subject and s.aspect}
    if not cells:
        return None
    subjects, aspects = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    return Comparison(subjects, {aspect: [_cell(cells.get((s, aspect))) for s in subjects] for aspect in aspects})


def _cell(section: ReportSection | None) -> CitedText:
    if not section or section.status != "answered" or not section.claims:
        return CitedText("not found", [])
    if not (short := section.short_answer):
        return CitedText.of(section.claims[0], one_line(CitedText.of(section.claims[0]).text, _LONGEST_CELL))
    return CitedText.of(next((claim for claim in section.claims if short in claim.text), section.claims[0]), short)


def gaps(result: RunResult) -> tuple[list[str], list[str]]:
    """The sections that fell short, and all other gaps."""
    short = [f"{section.heading}: {section.note}" for section in result.sections if section.status != "answered"]
    return [gap for gap in result.gaps if gap in short], [gap for gap in result.gaps if gap not in short]

"""What a run gives back. These names and fields are public: they are what `--json` prints."""

import operator
from typing import Literal, Self

from pydantic import Field, model_validator

from orchestrator.model.values import Screening, Status, StopReason, Value

EXIT_CODES: dict[Status, int] = {"answered": 0, "thin": 3, "no_evidence": 3, "paused": 1}


class Citation(Value):
    """A quote that was found, word for word, in what the run read."""

    source: int
    """The `n` of its source."""
    quote: str
    where: str
    """Its heading or page."""
    screening: Screening
    url: str | None = Field(default=None, exclude_if=lambda url: url is None)
    """A link to its own part of the source. Absent unless the page has an anchor for it."""
    kinds: str = Field(default="", exclude_if=lambda kinds: not kinds)
    """A letter for each line: t text, i item, r row, c code, d term, l label. Absent when all are text."""


class Claim(Value):
    """One statement of the answer. `stated` is in the quotes; `inferred` is the writer's reading of them."""

    text: str
    kind: Literal["stated", "inferred"]
    citations: list[Citation]


class Source(Value):
    """A page or document that gave evidence."""

    n: int
    id: str
    """The source's own: a relative path, a JSONL id, a resourceId, else the URL."""
    url: str
    title: str
    publisher: str
    read: bool
    """False when it did not open, and only its search snippet is evidence."""
    cited: bool = False
    """A claim cites it."""
    date: str | None = None
    """Its ISO date, where it gives one. A paper may give only its year."""
    authors: list[str] = []
    """Each with the family name last."""
    doi: str | None = None
    """Bare and in lower case: 10.1000/xyz."""
    retracted: bool = Field(default=False, exclude_if=operator.not_)
    """This and the next two are absent unless true."""
    abstract_only: bool = Field(default=False, exclude_if=operator.not_)
    undated: bool = Field(default=False, exclude_if=operator.not_)
    """`since` or `until` was asked for, and it gives no date."""


class Conflict(Value):
    """Sources that disagree on what was asked."""

    text: str
    sources: list[int]
    """The `n` of each, the newer first."""


class ReportSection(Value):
    """One section of a report, or one part of a question. Source numbers are those of the whole."""

    heading: str
    run_id: str
    status: Status
    claims: list[Claim]
    """Less those that a section above has made."""
    short_answer: str | None = None
    note: str = ""
    """Why it has no sure answer, or which section says the same."""
    subject: str = ""
    aspect: str = ""
    """In a comparison, this and `subject` name its cell."""


class RunUsage(Value):
    """Working time, and what paid services charged."""

    seconds: float
    tokens: int
    usd: float


class RunResult(Value):
    """The answer to one question."""

    run_id: str
    question: str
    status: Status
    stop_reason: StopReason
    rounds: int
    judge: str
    """Who made the last decision."""
    screening: Screening
    short_answer: str | None
    claims: list[Claim]
    sources: list[Source]
    """All the evidence, best first."""
    gaps: list[str]
    """What is unsupported, could not be opened or could not be searched. For a paused run, the cause comes first."""
    usage: RunUsage
    confidence: float | None = None
    """From 0 to 1: an estimate of how often answers like this are right. None where that was never measured."""
    conflicts: list[Conflict] = []
    parent: str | None = None
    """The run that this one follows or is a section of."""
    read_as: str | None = None
    """What a follow-up was taken to ask, where that is not `question` itself."""
    sections: list[ReportSection] = []
    is_report: bool = False
    """`claims` is then its summary. For a question with parts, it holds the claims of all."""

    @property
    def all_claims(self) -> list[Claim]:
        return self.claims + [claim for section in self.sections if self.is_report for claim in section.claims]

    @model_validator(mode="after")
    def _mark_cited(self) -> Self:
        """It follows from the claims, so results that were stored without it have it too."""
        cited = {citation.source for claim in self.all_claims for citation in claim.citations}
        self.sources[:] = [source.model_copy(update={"cited": source.n in cited}) for source in self.sources]
        return self

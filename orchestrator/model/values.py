"""The typed values that pass between the loop, its sources, judges and writers.

Most are stored inside events, so a field is never renamed or removed, and a new one needs a default.
"""

import operator
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from orchestrator.model.document import Passage

Screening = Literal["jev+local", "local-only", "none"]
RoundStatus = Literal["ok", "partial", "fail_open"]
Decision = Literal["answer", "search_more", "propose_queries", "answer_from_what_we_have", "unknown"]
Status = Literal["answered", "thin", "no_evidence", "paused"]
StopReason = Literal["sufficient", "max_rounds", "reading_failed", "no_progress", "budget", "service_failed"]


class Value(BaseModel):
    """Immutable, and built on first use so that importing it is cheap."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)  # JSON could not give those back


class Usage(Value):
    """What paid services charged."""

    tokens: int = 0
    usd: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(tokens=self.tokens + other.tokens, usd=self.usd + other.usd)


class Traits(Value):
    """What the loop knows of a source. Nothing else asks what kind it is."""

    free: bool = False
    """Asking costs nothing, so it gets every candidate query, and is not cut short when time is up."""
    confidential: bool = False
    """What it gives is not for the public. That always holds for one with `header_env`."""
    trusted: bool = False
    """Its text is the user's own: what the screen flags there is reported and kept."""
    sends_queries: bool = True
    """Searching it hands the query to somebody else."""
    relays: bool = False
    """It passes queries on to public engines. Though confidential, it then gets none made from another's text."""
    returns: Literal["text", "addresses"] = "text"
    """It opens its results itself, or only finds web pages. Of two copies of a page, the first kind's is read."""
    ranked: bool = True
    """False where the user chose its results: all are read, outside `top_k`."""
    reads_per_search: int | None = None
    misses: int | None = None
    """After so many searches from which nothing was selected, it is left alone."""


class Query(Value):
    """Something to search for, and where it came from."""

    text: str
    origin: Literal["question", "user", "evidence", "model", "parent"]
    """`parent` is asked of nobody: it stands for the pages that the parent run read."""
    confidential: bool = False
    """Made from confidential evidence, so it goes to no public source."""
    name: str = ""
    """For a query made from the evidence: the name that it follows up."""
    parent: str = ""
    """For a query made from the evidence: the id of the evidence that brought the name up."""
    broad: bool = Field(default=False, exclude_if=operator.not_)
    """It is the topic of a report that has yet to be planned, so a source may give each result its `headings`."""


class Heading(Value):
    """What one heading of a document has on a report's topic."""

    path: tuple[str, ...]
    """The headings that lead to it, itself last. Empty for the document as a whole."""
    name: str
    named: float
    """From 0 to 1: how far its own words are the topic."""
    mentions: float
    """The share of the passages under it that mention the topic."""
    size: int
    """The bytes of prose under it."""
    explains: float
    """The share of its text that this is. It is low for a page to look things up in."""
    own_size: int
    """Its size less what stands under a further heading."""
    matches: tuple[str, ...] = ()
    """How each of its own passages begins that a search or a judge found."""


class Result(Value):
    """One hit of a search. A source fills the first group of fields, and the loop the second."""

    id: str
    """The source's own: a relative path, a JSONL id, a resourceId, else the URL."""
    url: str
    title: str = ""
    snippet: str = ""
    where: str = ""
    """Where in its document the snippet stands, if the source knows."""
    anchor: str = ""
    kinds: str = ""
    """This and `anchor` are the snippet's, as a passage has them."""
    rank: int | None = None
    """The snippet's place, from 0, among all the passages that the search found, if the source ranks passages."""
    publisher: str = ""
    date: str | None = None
    """The ISO date of the document, if the source knows: 2024-03-01, or only 2024."""
    authors: tuple[str, ...] = ()
    """Each with the family name last."""
    doi: str | None = None
    retracted: bool = False
    text_url: str = ""
    """Where a paper's open-access text is."""
    aliases: tuple[str, ...] = ()
    """Its other keys. Results that share one are the same work."""
    passages: tuple[Passage, ...] = ()
    """Further passages that the source matched, best first."""
    headings: tuple[Heading, ...] = Field(default=(), exclude_if=operator.not_)
    """For a `broad` query, where the source has the whole text at hand."""
    key: str = ""
    """What duplicates merge by. Left empty, it becomes the URL less its fragment and tracking parameters."""

    source: int = 0
    """The position in `Settings.sources` of the source that will open it."""
    confidential: bool = False
    trusted: bool = False
    flag: str | None = None
    """Why the local screen flagged it."""

    @property
    def matches(self) -> tuple[Passage, ...]:
        """The snippet and the further passages."""
        return (Passage(self.snippet, self.where, False, self.anchor, self.kinds, self.rank), *self.passages)


class Listed(Value):
    """A result as a judge is asked to rank it: merged with its duplicates, and screened."""

    result: Result
    found_by: tuple[tuple[Query, int], ...] = ()
    """Each query of this round that found it, with its rank (from 0) in that search."""
    opened: bool = False
    """An earlier round has read it. Selecting it again takes new passages and fetches nothing."""


class Score(Value):
    """A judge's view of one result, from 0 to 1."""

    relevance: float
    injection: float | None = None
    """Only Jev gives this."""


class Ranking(Value):
    """The answer to "what is worth reading?". Results are named by key."""

    order: tuple[str, ...]
    """Worth reading, best first. The loop cuts it to `top_k`."""
    scores: dict[str, Score] = {}
    unjudged: tuple[str, ...] = ()
    clipped: tuple[str, ...] = ()
    answerable: float | None = None
    model: str = ""
    """The version that answered."""


class Scored(Value):
    """A passage that a judge took from a page."""

    text: str
    where: str = ""
    anchor: str = ""
    """What follows `#` in a link to its part of the page."""
    kinds: str = ""
    """A letter for each line: t text, i item, r row, c code, d term, l label. Empty when all are text."""
    score: float
    """From 0 to 1, comparable between the pages of one run."""
    lacks: tuple[str, ...] = ()
    """The question's names that its whole document never mentions. The loop fills it."""

    @classmethod
    def of(cls, passage: Passage, score: float) -> "Scored":
        return cls(text=passage.text, where=passage.where, anchor=passage.anchor, kinds=passage.kinds, score=score)


class Edition(Value):
    """What a document's name and opening say of its age."""

    since: str = ""
    """In ISO form, as far as it is given: 2024-03-01, 2024-03 or 2024. Its `date` may be that of a copy."""
    version: str = ""
    mark: str = ""
    """Why it may not be the one to go by: superseded, archived, a draft, or release notes."""
    replaces: tuple[str, ...] = ()
    """The terms of the sentence in which it says that it replaces another."""


class Evidence(Value):
    """A passage that the run may quote."""

    id: str
    key: str
    """The key of its result."""
    url: str
    title: str
    text: str
    where: str = ""
    anchor: str = ""
    kinds: str = ""
    score: float = 0.0
    relevance: float = 0.0
    """What the judge gave its result when ranking."""
    round: int = 1
    query: Query | None = None
    """The query that found its result."""
    read: bool = True
    """False for the snippet of a page that did not open."""
    confidential: bool = False
    vetted: bool = False
    """Jev has assessed this very text for injection."""
    date: str | None = None
    """The ISO date of its document."""
    edition: Edition = Field(default_factory=Edition)
    lacks: tuple[str, ...] = ()
    """The question's names that its whole document never mentions."""


class Span(Value):
    """Where a judge found the answer in a piece of evidence."""

    evidence: str
    start: int
    end: int
    confidence: float
    says: str = ""
    """The short answer, where it follows from these words and is not the words themselves."""


class Verdict(Value):
    """The answer to "is it enough, and if not, what next?". Evidence is named by id."""

    sufficiency: float | None
    """From 0 to 1. None only when `flagged` is not empty: the question is then asked again without those."""
    next_query: int | None = None
    """The position of the picked candidate."""
    next_query_probabilities: dict[str, float] = {}
    flagged: dict[str, float] = {}
    """Evidence that carries instructions, with the injection score."""
    vetted: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    """The evidence, best first, where the judge knows better than the scores do."""
    spans: tuple[Span, ...] = ()
    """Best first. For the extractive writer."""
    confidence: float | None = None
    """The calibrated probability that the marked quotes answer the question. None where that was never measured."""
    left_open: bool = False
    """The question calls for a verdict, and the judge leaves that to the writer. With none, the run is `thin`."""
    stood_in: str = ""
    """The judge that really decided, when the one that was asked handed the question on."""
    model: str = ""


class Quote(Value):
    """Words that a writer says stand in a piece of evidence. With none, the loop finds those that fit the claim."""

    evidence: str
    text: str = ""


class DraftClaim(Value):
    """One statement of an answer, and the quotes that it rests on."""

    text: str
    kind: Literal["stated", "inferred"] = "stated"
    quotes: tuple[Quote, ...] = ()


class DraftConflict(Value):
    """Quotes of the draft that disagree on what was asked."""

    text: str
    evidence: tuple[str, ...]
    """Where they stand, the newer first."""


class Draft(Value):
    """What a writer hands in. The quote check turns it into another `Draft` that holds only what is true."""

    short_answer: str | None = None
    claims: tuple[DraftClaim, ...] = ()
    gaps: tuple[str, ...] = ()
    rejected_quotes: int = 0
    """Set by the quote check: how many quotes it threw out."""
    dropped_claims: int = 0
    only_inferred: bool = False
    """Set by the quote check: no source states any claim, so the run is not `answered`."""
    retracted: bool = False
    """Set by the loop: the first claim quotes only retracted papers, so the run is not `answered`."""
    conflicts: tuple[DraftConflict, ...] = ()
    """Set by the loop, after the quote check."""
    model: str = ""


class Manifest(Value):
    """An Agentized site's validated answer to discovery."""

    fingerprint: str
    """Stands for the origin, credentials and allowances that it may be reused with. It reveals no secret."""
    origin: str
    name: str
    version: str
    body: str
    """The JSON as the site sent it."""

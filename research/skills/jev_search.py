"""One round of the Jev skill on results that the caller brings: screen, rank, then decide on the snippets.

With no key a round is the screen alone, and must start fast: nothing heavy is imported at the top.
"""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from orchestrator.errors import BadInput, BudgetSpent, ServiceError, StorageError
from orchestrator.masking import holds_credential, mask_credentials
from orchestrator.model.rules import decide
from orchestrator.model.settings import MAX_QUESTION, Settings
from orchestrator.model.values import Evidence, Listed, Query, Ranking, Result, RoundStatus, Score, Verdict
from orchestrator.policy import rules
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief, JudgePlugin
from orchestrator.screen import screen
from orchestrator.text.wording import count
from research.skills.jev_format import JevResult, JevRound, RoundRequest
from research.skills.jev_groups import grouped
from research.skills.jev_merge import merge

if TYPE_CHECKING:
    from research.wiring import Toolbox

MAX_TIMEOUT = 3600
NO_KEY = "Jev was not consulted: TYPESAFE_API_KEY is not set"


def has_key() -> bool:
    return bool(os.environ.get("TYPESAFE_API_KEY", "").strip())


def screen_only(request: RoundRequest) -> JevRound:
    """The round with no key. It needs no toolbox."""
    return _Round(request).report(NO_KEY)


async def jev_search(
    request: RoundRequest,
    tools: "Toolbox",
    *,
    judge: str = "jev",
    timeout: float = 6.0,
    settings: Settings | None = None,
) -> JevRound:
    """Run the round. A judge that fails gives `unknown`, not an error.

    `timeout` is for each request with its retries.
    Of `settings`, only `limits`, `budget.tokens`, `budget.usd`, `private` and `allow_hosts` count.
    """
    from adapters.judges.jev import JevJudge, Tally
    from adapters.judges.jev.service import cost

    if not 0 < timeout <= MAX_TIMEOUT:
        raise BadInput(f"The timeout must be above 0 and at most {MAX_TIMEOUT} seconds.")
    this, tally = _Round(request), Tally()
    if judge == "jev" and not has_key():
        return this.report(NO_KEY)
    if not this.listed:
        return this.report("The screen left no result to judge" if this.results else "The input holds no results")
    if judge == "jev" and holds_credential(request.question):
        return this.report("Jev was not consulted: the question seems to hold a credential")
    asked = {"question": mask_credentials(request.question.strip())[:MAX_QUESTION]}
    call = tools.lone_call(settings.model_copy(update=asked) if settings else Settings.model_validate(asked))
    if judge != "jev":
        await (opened := await tools.open("judge", judge, call.settings)).load(call.settings)
        await this.play(opened, call, by_jev=False)
        return this.report(f"The {judge} judge decided, not Jev; it does not assess injection")
    try:
        jev = JevJudge(tools.http, timeout=timeout, tally=tally)
    except BadInput as error:  # in the environment: the caller could not mend it by changing its request
        return this.report(f"Jev was not consulted: {error}")
    await this.play(jev, call, by_jev=True)
    usage = {
        "input_tokens": tally.input_tokens,
        "output_tokens": tally.output_tokens,
        "usd": round(cost(tally.input_tokens).usd, 9),
    }
    return this.report(*tally.notes).model_copy(update={"usage": usage if tally.input_tokens else {}})


class _Round:
    """What is known so far. `report` is true whichever step was the last to succeed."""

    def __init__(self, request: RoundRequest) -> None:
        self.question, self.reading_failed = request.question.strip(), request.reading_failed
        self.index, self.max_rounds = max(1, request.round_index), max(1, request.max_rounds)
        self.top_k = max(1, request.top_k)
        self.tried = _queries(request.queries_tried)
        self.candidates = _queries(request.candidate_queries[: rules.MAX_CANDIDATES])
        self.merged = merge(request.source_batches) if request.source_batches else None
        given = [JevResult(**dict(each)) for each in self.merged.screening_results] if self.merged else request.results
        self.results = {result.id: result for result in _screened(given)}
        head = list(self.results.values())[: rules.MAX_RESULTS]
        self.listed = tuple(Listed(result=result) for result in head if not result.flag)
        self.order = tuple(item.result.id for item in self.listed)
        self.by_jev = False
        self.ranking: Ranking | None = None
        self.verdict: Verdict | None = None
        self.flagged_late: dict[str, float] = {}
        self.weighed = False
        self.latency_ms: int | None = None
        self.notes = list(request.notes)

    @property
    def selected(self) -> tuple[str, ...]:
        return tuple(name for name in self.order[: self.top_k] if name not in self.flagged_late)

    async def play(self, judge: JudgePlugin, call: Call, *, by_jev: bool) -> None:
        brief = Brief(question=self.question, round=self.index, tried=self.tried)
        started = time.monotonic()
        try:
            self.ranking = await judge.rank(brief, self.listed, call)
            self.order, self.by_jev = self.ranking.order, by_jev
            self.verdict = await self._decide(judge, brief, self.ranking, call)
        except (ServiceError, BudgetSpent, StorageError) as error:  # a request that cannot be recorded is not sent
            self.notes.append(f"{'Sufficiency was not decided' if self.ranking else 'Nothing was ranked'}: {error}")
        self.latency_ms = round((time.monotonic() - started) * 1000)

    async def _decide(self, judge: JudgePlugin, brief: Brief, ranking: Ranking, call: Call) -> Verdict:
        candidates = self.candidates if self.index < self.max_rounds else ()
        while True:
            pieces = (self._evidence(self.results[name], ranking.scores.get(name)) for name in self.selected)
            evidence = tuple(piece for piece in pieces if piece)
            verdict = await judge.assess(brief.model_copy(update={"evidence": evidence}), candidates, call)
            if not verdict.flagged:
                self.weighed = bool(evidence)
                return verdict
            self.flagged_late |= verdict.flagged  # from a batch that had failed when it was ranked

    def _evidence(self, result: Result, score: Score | None) -> Evidence | None:
        if self.by_jev and holds_credential(_whole(result)):
            return None
        relevance = score.relevance if score else 0.0
        return Evidence(
            id=result.id,
            key=result.id,
            url=result.url,
            title=result.title,
            text=result.snippet,
            score=relevance,
            relevance=relevance,
            round=self.index,
            read=False,
            vetted=score is not None,
        )

    def report(self, *notes: str) -> JevRound:
        ranking, verdict = self.ranking or Ranking(order=()), self.verdict or Verdict(sufficiency=None)
        status: RoundStatus = "ok" if self.verdict else "partial" if self.ranking else "fail_open"
        sufficient = rules.RULES.is_enough(verdict.sufficiency)
        picked = None if verdict.next_query is None else self.candidates[verdict.next_query].text
        decision = decide(
            status=status,
            sufficient=sufficient,
            round_index=self.index,
            max_rounds=self.max_rounds,
            reading_failed=self.reading_failed,
            picked=picked is not None,
        )
        local = [name for name, result in self.results.items() if result.flag]
        by_judge = [
            *(name for name, score in ranking.scores.items() if rules.RULES.is_injection(score)),
            *self.flagged_late,
        ]
        played = JevRound(
            status=status,
            decision=decision,
            evidence_thin=decision == "answer_from_what_we_have",
            screening="jev+local" if self.by_jev else "local-only" if self.results else "none",
            selected_ids=self.selected,
            dropped_injection_ids=(*by_judge, *local),
            local_screen_ids=tuple(local),
            unjudged_ids=tuple(name for name in self.results if name not in ranking.scores),
            clipped_ids=ranking.clipped,
            scores=ranking.scores,
            answerable=ranking.answerable,
            sufficient=sufficient if self.verdict else None,
            sufficiency=verdict.sufficiency if self.weighed else None,
            next_query=picked if decision == "search_more" else None,
            queries_tried=tuple(mask_credentials(query.text) for query in self.tried),
            candidate_queries=tuple(mask_credentials(query.text) for query in self.candidates),
            round_index=self.index,
            max_rounds=self.max_rounds,
            top_k=self.top_k,
            results_seen=len(self.results),
            truncated=len(self.results) > rules.MAX_RESULTS,
            latency_ms=self.latency_ms,
            next_query_probabilities=verdict.next_query_probabilities,
            model=verdict.model or ranking.model,
            notes=(*notes, *self.notes, *self._remarks()),
        )
        return grouped(played, self.merged) if self.merged else played

    def _remarks(self) -> Iterator[str]:
        if (past := len(self.results) - rules.MAX_RESULTS) > 0:
            yield f"Only the first {rules.MAX_RESULTS} results count in a round; {past} more were screened, not judged"
        if bare := sum(not result.snippet for result in self.results.values()):
            yield f"Only the title and URL were read of {count(bare, 'result')} with no 'snippet' or 'text'"
        if self.verdict and not self.weighed:
            yield "No relevant result could be weighed, so the evidence is not sufficient"
        if self.listed and not self.ranking and not self.merged:
            yield "Nothing was decided: selected_ids is the start of the given order, less what the screen flagged"


def _queries(texts: Sequence[str]) -> tuple[Query, ...]:
    return tuple(Query(text=text, origin="user") for text in texts if text.strip())


def _whole(result: Result) -> str:
    return f"{result.title}\n{result.url}\n{result.snippet}"


def _screened(given: Sequence[JevResult]) -> Iterator[Result]:
    """The results, each under an id of its own, with the local screen's flag."""
    repeats: Counter[str] = Counter()
    taken: set[str] = set()
    for position, item in enumerate(given):
        name = base = item.id or f"r{position}"
        while name in taken:
            repeats[base] += 1
            name = f"{base}#{repeats[base] + 1}"
        taken.add(name)
        snippet = item.snippet.strip() or item.text.strip()
        result = Result(id=name, key=name, url=item.url.strip(), title=item.title.strip(), snippet=snippet)
        yield result.model_copy(update={"flag": screen(_whole(result))})

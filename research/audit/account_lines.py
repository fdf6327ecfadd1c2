"""An account as lines of text."""

from collections.abc import Iterator, Sequence

from orchestrator.text.wording import count
from research.audit import phrases
from research.audit.account import Account, Judged, Stage, Step
from research.audit.lines import Line, Tone
from research.audit.times import clock, duration
from research.render.text import one_line
from stores.journal.reviews import Review


def account_lines(
    account: Account, *, flagged: bool, reviews: Sequence[Review] = (), command: str = ""
) -> Iterator[Line]:
    """`command` continues a run that has stopped short."""
    state, settings = account.state, account.state.settings
    yield Line(settings.question, tone="title")
    if warning := phrases.recheck_warning(account.last_recheck):
        yield Line(warning, tone="bad")
    yield Line()
    facts = {
        "Run": f"{state.frozen.run_id}, {account.status.replace('_', ' ')}",
        "Started": f"{clock(account.entries[0].at)}, by research-loop {state.frozen.version}",
        "Sources": ", ".join(spec.label for spec in settings.sources),
        "Judge": state.frozen.judge,
        "Writer": settings.model.name if settings.model and state.frozen.writer == "model" else state.frozen.writer,
        "Limits": phrases.limits(settings),
        "Spent": f"{duration(state.seconds)}, {phrases.cost(state.usage) or 'no paid tokens'}",
        "Sent": ", ".join(f"{count(n, 'request')} to {host}" for host, n in account.hosts) or "nothing",
    }
    if state.divided:
        facts["Spent"] += f"; with its sections, {phrases.cost(phrases.whole_cost(state)) or 'none either'}"
        facts["Sent"] += ", besides what its sections sent: --requests lists all"
    if lineage := state.frozen.lineage:
        facts["Follows" if lineage.relation == "follow_up" else "Part of"] = f"{lineage.parent}, “{lineage.question}”"
        facts |= {"Read as": lineage.read_as} if lineage.read_as else {}
    yield from (Line(value, label=f"{name:9}") for name, value in facts.items())
    yield from (Line(note, tone="warn", label=f"{'Note':9}") for note in state.frozen.notes)
    for part in account.rounds:
        yield from _round(account, part, flagged)
    yield from _ending(account)
    for at, rechecked in account.rechecks:
        yield Line()
        yield Line(f"Rechecked {clock(at)}: {phrases.tally(rechecked)}", tone="title")
    if reviews:
        yield from (Line(), Line("Reviews, which are no part of the record", tone="title"))
        yield from (Line(phrases.review(review), 1) for review in reviews)
    if command and account.status in ("paused", "interrupted"):
        yield from (Line(), Line(f"Continue with: {command}"))
    if not flagged and any(part.flagged for part in account.rounds):
        yield Line()
        yield Line("Flagged text is withheld. --flagged shows it.", tone="dim")


def _round(account: Account, part: Stage, flagged: bool) -> Iterator[Line]:
    yield from _heading(f"Round {part.index}", part)
    for query in part.queries:
        yield Line(f"“{query.text}” ({phrases.proposer(query)})", 1, label="Query     ")
    own = [query.text for query in part.queries]
    for step in part.did("search"):
        also = "" if own == [step.started.target] else f", “{step.started.target}”"
        yield _step("Search", f"{step.started.by}{also}", step)
    for step in part.did("rank"):
        yield _step("Rank", phrases.given(step), step)
    yield from map(_result, part.results)
    for step in part.did("read"):
        yield _step("Read", phrases.place(step.started.target), step)
    for item in part.flagged:
        yield Line(phrases.flag(item), 1, "warn", "Flagged   ")
        if flagged:
            yield Line(phrases.spelled_out(item.text), 6, "dim", "| ")
    for step in part.did("decide"):
        yield _step("Assess", phrases.given(step), step)
    if decided := part.decided:
        tone: Tone = "good" if decided.followed == "answer" else "warn"
        yield Line(f"{phrases.DECISIONS[decided.followed]} ({decided.followed})", 1, tone, "Decision  ")
        yield Line(phrases.decider(decided, account.state), 6)
        for query in part.offered if decided.followed != "answer" else ():
            picked = "picked  " if query == decided.next_query else "offered "
            yield Line(f"“{query.text}” ({phrases.proposer(query)})", 6, label=picked)
    for step in part.did("propose", "outline"):
        yield _step(step.started.step.title(), phrases.who_did(step.started), step)
    yield from (Line(phrases.interruption(entry), 1, "warn") for entry in part.breaks)


def _ending(account: Account) -> Iterator[Line]:
    state, part = account.state, account.writing
    if not part:
        return
    yield from _heading("Sections" if state.divided else "Answer", part)
    if state.divided:
        yield Line(f"by {phrases.planner(state.divided)}. `research audit RUN` tells of each.", 1, label="Planned   ")
    elif state.stop_reason:
        yield Line(f"{phrases.STOPS[state.stop_reason]} ({state.stop_reason})", 1, label="Stopped   ")
    for step in part.did("section"):
        yield _step("Section", f"“{step.started.target}”, run {step.started.by}", step)
    for step in part.did("write"):
        yield _step("Write", f"from {phrases.given(step)}", step)
    yield from (Line(phrases.interruption(entry), 1, "warn") for entry in part.breaks)
    if state.phase != "finished" or not (result := state.result):
        return
    if result.short_answer:
        yield Line(result.short_answer, 1, "good", "In short  ")
    urls = {source.n: source.url for source in result.sources}
    for claim in result.claims:
        yield Line(f"{claim.text} ({claim.kind})", 1, label="Claim     ")
        for citation in claim.citations:
            if one_line(citation.quote) != one_line(claim.text):
                yield Line(f"“{citation.quote}”", 6)
            source = ", ".join(filter(None, (phrases.place(urls.get(citation.source, "")), citation.where)))
            yield Line(f"[{citation.source}] {source}", 6, "dim")
    yield from (Line(gap, 1, "warn", "Gap       ") for gap in result.gaps)


def _heading(name: str, part: Stage) -> Iterator[Line]:
    yield Line()
    yield Line(" · ".join(filter(None, (name, duration(part.seconds), phrases.cost(part.usage)))), tone="title")


def _step(name: str, what: str, step: Step) -> Line:
    spent = ", ".join(filter(None, (duration(step.seconds) if step.is_timed else "", phrases.cost(step.usage))))
    text = f"{what}: {phrases.outcome(step)}" + (f" [{spent}]" if spent else "")
    return Line(text, 1, "bad" if step.failed else "", f"{name:10}")


def _result(item: Judged) -> Line:
    score, result = item.score, item.result
    risk = f" (injection {phrases.score(score.injection)})" if score and score.injection is not None else ""
    name = phrases.place(result.url) if not result.url.startswith("file:") else result.id
    label = f"{phrases.score(score.relevance) if score else '   -'}  {item.fate:11}  "
    tone: Tone = "dim" if item.left_aside else "warn" if item.fate in ("flagged", "unopened") else ""
    return Line(f"{one_line(result.title, 60)} · {name}{risk}", 6, tone, label)

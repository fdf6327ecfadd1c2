"""What happened, in words. The terminal and the web page say it alike."""

from collections import Counter
from urllib.parse import unquote

from orchestrator.model import events as ev
from orchestrator.model.settings import Settings
from orchestrator.model.state import State
from orchestrator.model.values import Query, Usage
from orchestrator.policy.rules import RULES
from orchestrator.quoting.sections import usage_of
from orchestrator.text.urls import host_of
from orchestrator.text.wording import count
from research.audit.account import Flagged, Step
from research.audit.continuing import cause_of
from research.audit.times import clock
from research.render.text import UNSAFE
from stores.journal.reviews import Review

PROPOSERS = {
    "question": "the question itself",
    "user": "given by the user",
    "evidence": "made from the evidence",
    "model": "proposed by the model",
    "parent": "stored text, with no search",
}
DECISIONS = {
    "answer": "Enough to answer",
    "search_more": "Not enough: search again",
    "propose_queries": "Not enough: ask for new queries",
    "answer_from_what_we_have": "Not enough: answer from what there is",
    "unknown": "Unknown",
}
STOPS = {
    "sufficient": "the evidence was judged enough",
    "max_rounds": "the last round was used",
    "reading_failed": "pages would not open",
    "no_progress": "more searching found nothing new",
    "budget": "the budget was spent",
    "service_failed": "a service failed",
}
QUOTE_STATES = {"there": "still there", "gone": "gone", "unreachable": "unreachable", "snippet": "from a snippet"}


PLANNERS = {"outline": "the user's outline", "headings": "the sources' headings", "parts": "the question's parts"}


def planner(divided: ev.Divided) -> str:
    return PLANNERS.get(divided.by) or who(divided.by, "writer")


def whole_cost(state: State) -> Usage:
    """With that of the sections that have ended."""
    return Usage(**usage_of(state).model_dump(include={"tokens", "usd"}))


def proposer(query: Query) -> str:
    return PROPOSERS[query.origin] + (", confidential" if query.confidential else "")


def who(name: str, role: str = "judge") -> str:
    """A judge or writer."""
    return {"jev": "Jev", "model": "the model", "extractive": "the extractive writer"}.get(name, f"the {name} {role}")


def who_did(started: ev.ActionStarted) -> str:
    return who(started.by, "writer" if started.step in ("propose", "write", "outline") else "judge")


def place(url: str) -> str:
    """An address as people know it: a file by its path, and a flagged result by its host alone."""
    if url.startswith("withheld:"):
        return f"{host_of(url) or 'a local file'} (address withheld)"
    return unquote(url.removeprefix("file:").removeprefix("//")) if url.startswith("file:") else url


def host(url: str) -> str:
    return place(url) if url.startswith("withheld:") else host_of(url)


def under(title: str, where: str) -> str:
    """A passage's heading, less the title that it may start with."""
    return "" if where == title else where.removeprefix(f"{title} > ")


def given(step: Step) -> str:
    """What a judge or writer was handed, and who that was."""
    return f"{step.started.target}, by {who_did(step.started)}"


def outcome(step: Step) -> str:
    match event := step.outcome:
        case ev.Searched():
            return (count(len(event.results), "result") if event.results else "empty") + _aside(event.note)
        case ev.Ranked():
            unjudged = f"{len(event.ranking.unjudged)} not judged" if event.ranking.unjudged else ""
            # Only Jev gives a verdict on each. The others put results in order, and `top_k` does the choosing.
            verdict = "worth reading" if event.by == "jev" else "put in order"
            return f"{len(event.ranking.order)} {verdict}{_aside(event.ranking.model, unjudged)}"
        case ev.PageRead():
            return f"{count(len(event.passages), 'passage')} taken{' from the abstract' if event.abstract_only else ''}"
        case ev.ReadFailed():
            return f"attempt {event.attempt} failed: {event.reason}"
        case ev.Assessed() if event.verdict.flagged:
            return f"flagged {count(len(event.verdict.flagged), 'passage')}, and was asked again"
        case ev.Assessed():
            return f"sufficiency {score(event.verdict.sufficiency or 0.0)}{_aside(event.verdict.model)}"
        case ev.Proposed():
            return "proposed " + (", ".join(f"“{query.text}”" for query in event.queries) or "nothing")
        case ev.Written():
            thrown = f"{count(event.draft.rejected_quotes, 'quote')} failed the check"
            dropped = f"{count(event.draft.dropped_claims, 'claim')} dropped" if event.draft.dropped_claims else ""
            aside = _aside(event.draft.model, thrown if event.draft.rejected_quotes else "", dropped)
            return f"{count(len(event.draft.claims), 'claim')} passed the quote check{aside}"
        case ev.Outlined():
            return f"planned {count(len(event.topics), 'section')}"
        case ev.SectionEnded():
            return f"{event.result.status.replace('_', ' ')}, {count(len(event.result.claims), 'claim')}"
        case ev.Failed():
            return f"failed: {event.message}"
        case ev.Interrupted():
            return f"interrupted: {'it was stopped on request' if event.on_request else 'the process ended'}"
    return "not ended"


def score(value: float) -> str:
    """Rounding never carries a score over the threshold."""
    return f"{min(value, RULES.threshold - 0.01) if value < RULES.threshold else value:.2f}"


def decider(decided: ev.Decided, state: State) -> str:
    by = who(decided.decided_by)
    if decided.decision == "unknown":
        by += f", since {who(state.frozen.judge)} gave no verdict (recorded as unknown)"
    elif decided.decided_by != state.frozen.judge:
        by += f", to which {who(state.frozen.judge)} handed the question on"
    screens = {"jev+local": " Screened by Jev and locally.", "local-only": " Only the local screen ran.", "none": ""}
    confidence = f"Confidence that it is enough: {score(decided.sufficiency)} ({RULES.threshold:.2f} is needed)."
    return f"Decided by {by}. {confidence}{screens[decided.screening]}"


def flag(item: Flagged) -> str:
    screen = ", by the local screen" if item.flag.by == "local" else ""  # a judge's reasons name it
    what = "A result from" if item.kind == "result" else "A passage of"
    return f"{what} {place(item.flag.url)}{screen}: {item.flag.reason}"


def interruption(entry: ev.Entry) -> str:
    match entry.event:
        case ev.Paused(result=result):
            return f"{clock(entry.at)}: {cause_of(result)}"
        case ev.OutOfBudget(budget=budget):
            return f"{clock(entry.at)}: budget.{budget} was spent."
    return f"{clock(entry.at)}: Resumed."


def cost(usage: Usage) -> str:
    """Nothing, when it was free."""
    parts = (count(usage.tokens, "token") if usage.tokens else "", dollars(usage.usd) if usage.usd else "")
    return ", ".join(filter(None, parts))


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if usd >= 0.001 else f"${usd:.6f}"


def limits(settings: Settings) -> str:
    budget = settings.budget
    parts = (
        count(settings.max_rounds, "round"),
        f"{count(settings.top_k, 'result')} read a round",
        "" if budget.seconds is None else f"{budget.seconds:g} s",
        "" if budget.tokens is None else count(budget.tokens, "token"),
        "" if budget.usd is None else f"${budget.usd:g}",
        f"only {', '.join(settings.include_domains)}" if settings.include_domains else "",
        f"never {', '.join(settings.exclude_domains)}" if settings.exclude_domains else "",
        f"nothing dated {settings.period.outside}" if settings.period else "",
        "private" if settings.private else "",
    )
    return ", ".join(filter(None, parts))


def tally(rechecked: ev.Rechecked) -> str:
    states = Counter[str](quote.state for quote in rechecked.quotes)
    parts = [f"{states[state]} {words}" for state, words in QUOTE_STATES.items() if states[state]]
    return ", ".join(parts) or "there was no quote to look for"


def recheck_warning(rechecked: ev.Rechecked | None) -> str:
    """What must be known before an answer is read again. Nothing, when all its quotes were found."""
    states = Counter[str](quote.state for quote in (rechecked.quotes if rechecked else ()) if quote.state != "snippet")
    gone, unreachable, quotes = states["gone"], states["unreachable"], states.total()
    if gone == quotes > 0:
        return "At the last recheck, every quote had gone from its source. Do not rely on this answer."
    if gone:
        return f"At the last recheck, {gone} of {count(quotes, 'quote')} had gone. This answer may be out of date."
    return f"The last recheck could not reach {unreachable} of {count(quotes, 'quote')}." if unreachable else ""


def review(given: Review) -> str:
    """With the person's own answer, and their note."""
    own = " ".join(f"“{text}”" for text in (given.short_answer, given.answer) if text)
    note = f" Note: {given.note}" if given.note else ""
    return f"{given.verdict.capitalize()} by {given.reviewer}, {clock(given.at)}{f': {own}' if own else '.'}{note}"


def spelled_out(text: str) -> str:
    """As harmless as `inert`, but what a terminal would obey or hide is shown by its number, not dropped."""
    return UNSAFE.sub(lambda found: f"<U+{ord(found[0]):04X}>", text)


def _aside(*notes: str) -> str:
    return f" ({'; '.join(filter(None, notes))})" if any(notes) else ""

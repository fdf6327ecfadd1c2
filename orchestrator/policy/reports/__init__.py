"""Whether a run is divided into sections, into which, and what each may spend.

survey    what each heading of a document has on the topic
themes    sections drawn from those headings
spots     what such a section quotes
parts     a question that asks several things
"""

import hashlib

from orchestrator.model import events as ev
from orchestrator.model.family import Lineage, Topic
from orchestrator.model.settings import Budget
from orchestrator.model.state import State
from orchestrator.model.values import Result
from orchestrator.policy import works
from orchestrator.policy.reports import parts, themes
from orchestrator.ports.judge import Brief
from orchestrator.text.names import exact_words
from orchestrator.text.phrases import bare_topic, is_question, points_back, subject_of, with_subject
from orchestrator.text.terms import stems, terms

_A_MOMENT = 0.001


def is_due(state: State) -> bool:
    """A report with no outline is planned after one round, so that the plan fits what exists."""
    if state.frozen.report:
        return bool(state.rounds or (state.settings.outline and not _may_name_headings(state)))
    return parts.need_sections(state)


def _may_name_headings(state: State) -> bool:
    """With no model, a line of an outline such as "Costs" is best served by what the sources have under that name."""
    is_free = all(source.free for source in state.traits) and state.frozen.judge not in state.frozen.remote
    return is_free and state.frozen.writer == "extractive" and not all(map(_asks, state.settings.outline))


def _asks(entry: str) -> bool:
    return is_question(entry) or points_back(entry)


def wants_the_writer(state: State) -> bool:
    planned = state.settings.outline or state.outlined or not state.frozen.report
    return not planned and bool(state.evidence) and state.frozen.writer != "extractive" and not state.spent


def brief_for_planning(state: State) -> Brief:
    """A few passages of each document. Public ones where there are any, since a plan made from them may go anywhere."""
    shown = [piece for piece in state.evidence if not piece.confidential] or list(state.evidence)
    turns = [sum(other.key == piece.key for other in shown[:n]) for n, piece in enumerate(shown)]
    spread = tuple(piece for _, piece in sorted(zip(turns, shown, strict=True), key=lambda pair: pair[0]))
    return state.brief().model_copy(update={"evidence": spread[:40], "tried": ()})


def divided(state: State) -> ev.Divided:
    settings, by, left_out = state.settings, "outline", list[str]()
    if not state.frozen.report:
        topics, by = parts.parts_in(state), "parts"
    elif settings.outline:
        named = (
            themes.named_by(state, [entry for entry in settings.outline if not _asks(entry)]) if state.rounds else {}
        )
        entries = dict.fromkeys(settings.outline)
        topics = [named.get(entry) or Topic(heading=entry, question=_in_context(entry, state)) for entry in entries]
    elif isinstance(state.outlined, ev.Outlined) and state.outlined.topics:
        topics, by = list(state.outlined.topics), state.outlined.by
    elif 0 < len(topics := parts.parts_in(state)) <= settings.max_sections:
        by = "parts"
    else:
        (topics, left_out), by = _by_headings(state), "headings"
    names = (f"{state.frozen.run_id}/{number}".encode() for number in range(len(topics)))
    return ev.Divided(
        by=by,
        topics=tuple(topics),
        run_ids=tuple(hashlib.sha256(name).hexdigest()[:12] for name in names),
        share=_share(state, len(topics) or 1),
        left_out=tuple(left_out),
    )


def _by_headings(state: State) -> tuple[list[Topic], list[str]]:
    """Headings answer nothing, so a topic that is a question is put as one first."""
    itself = [Topic(heading=state.settings.question, question=state.question)] if state.evidence else []
    first = itself if is_question(state.question) else []
    drawn, left_out = themes.drawn_from(state, state.settings.max_sections - len(first))
    return first + drawn or itself, left_out


def first_event(state: State, position: int) -> ev.RunStarted:
    """A section is an ordinary run with its parent's settings."""
    assert state.divided
    parent, topic = state.frozen, state.divided.topics[position]
    own = {"question": topic.question, "budget": state.divided.share, "follow": None}
    unused = dict.fromkeys(("outline", "queries", "candidate_queries", "choices"), ())
    lineage = Lineage(
        parent=parent.run_id,
        relation="section",
        question=state.settings.question,
        confidential=topic.confidential or state.keeps_to_itself,
        results=_results_at(state, topic),
        spots=topic.spots,
    )
    changes = {"run_id": state.divided.run_ids[position], "lineage": lineage, "report": False, "notes": ()}
    # The local judge weighs answers to questions, and a heading asks none.
    judge = {"judge": "lexical"} if topic.spots and parent.judge == "local" else {}
    return parent.model_copy(update=changes | judge | {"settings": state.settings.model_copy(update=own | unused)})


def _results_at(state: State, topic: Topic) -> tuple[Result, ...]:
    known = works.copies(state)
    found = (works.with_all(state.round.listed[spot.key].result, known.get(spot.key, ())) for spot in topic.spots)
    return tuple(result.model_copy(update={"rank": None, "passages": (), "headings": ()}) for result in found)


def _share(state: State, sections: int) -> Budget:
    """Equal shares of what is left, so that no order of events and no crash lets them pass the whole together."""
    budget, used = state.settings.budget, state.usage
    return Budget(
        seconds=None if budget.seconds is None else max(round(budget.seconds - state.seconds, 3), _A_MOMENT),
        tokens=None if budget.tokens is None else max(budget.tokens - used.tokens, 0) // sections,
        usd=None if budget.usd is None else max(budget.usd - used.usd, 0.0) / sections,
    )


def _in_context(entry: str, state: State) -> str:
    """A line of an outline as a question by itself. A folder is about its topic already; the web is not."""
    subject, topic = subject_of(state.question), bare_topic(state.question)
    if points_back(entry):
        return with_subject(entry, subject, topic)
    if not stems(entry).isdisjoint(terms(subject or topic)):
        return entry
    lacks_the_name = (exact_words(topic) or " " not in topic) and not exact_words(entry)
    if is_question(entry) and (not lacks_the_name or all(source.free for source in state.traits)):
        return entry
    return f"{entry} ({subject or topic})"

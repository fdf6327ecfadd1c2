"""Whatever the outside answers, in whatever order, and however often the process dies, the machine keeps its rules."""

import random
from collections import Counter
from dataclasses import replace
from functools import reduce

import pytest

from orchestrator.machine import evolve
from orchestrator.model import events as ev
from orchestrator.model.actions import Assess, Propose, Rank, Read, Search, Write
from orchestrator.model.rules import query_key
from orchestrator.model.state import State
from tests.support.conversation import ENGINE, Conversation, hit

NAMES = "abcdefgh"
QUERIES = ["tides", "Tides ", "moon", "the  moon", "The moon", "lamps", "oil", ""]
SOURCES = [ENGINE, {"docs": "/manuals"}, {"agentize": "https://site.example"}, {"urls": ["https://a.example/"]}]
TEXTS = [None, "Ada Brook kept the light on Gull Rock.", "The keeper came from Port Ellis with Tom Vane."]


def answer_somehow(run, work, dice):
    match work:
        case _ if dice.random() < 0.2 and not isinstance(work, Read):
            run.fails(dice.choice(["service", "service", "key", "bad_reply", "bad_reply", "budget"]), work=work)
        case Search():
            names = dice.sample(NAMES, dice.randint(0, 5))
            run.finds(*(hit(name, flag="an order" if dice.random() < 0.07 else None) for name in names), work=work)
        case Rank():
            run.ranks(irrelevant=dice.sample(NAMES, 2), planted=dice.sample(NAMES, dice.randint(0, 1)), work=work)
        case Read() if dice.random() < 0.35:
            run.does_not_open(work, may_pass=dice.random() < 0.8, keep_snippet=dice.random() < 0.8)
        case Read():
            run.opens(dice.choice(TEXTS), at=dice.choice([None, None, hit(dice.choice(NAMES)).url]), work=work)
        case Assess() if work.brief.evidence and dice.random() < 0.15:
            run.judges(None, flagged={dice.choice(work.brief.evidence).id: 0.9}, work=work)
        case Assess():
            run.judges(dice.random() * 0.6, dice.choice([None, *range(len(work.candidates))]), work=work)
        case Propose():
            run.proposes(*dice.sample(QUERIES, dice.randint(0, 3)), confidential=dice.random() < 0.3, work=work)
        case Write():
            run.writes(dice.randint(0, 2), work=work)


def play(seed):
    dice = random.Random(seed)
    run = Conversation(
        judge=dice.choice(["jev", "local", "lexical"]),
        sources=dice.sample(SOURCES, dice.randint(1, 3)),
        queries=dice.sample(QUERIES[:-1], dice.randint(0, 2)),
        candidate_queries=dice.sample(QUERIES[:-1], dice.randint(0, 4)),
        max_rounds=dice.choice([1, 2, 3, 5, 50]),
        top_k=dice.randint(1, 6),
        model=dice.choice([None, "m"]),
    )
    resumes, crashes = dice.randint(0, 4), dice.choice([0, 0.05, 0.5])
    for _ in range(2000):
        if run.state.phase == "finished" or (run.state.phase == "paused" and not resumes):
            return run
        resumes -= run.state.phase == "paused"
        run.time_passes(400 if dice.random() < 0.005 else 0)
        if run.state.phase == "paused" or dice.random() < crashes:
            run.restart()
        else:
            assert run.waiting, "the machine is stuck"
            answer_somehow(run, dice.choice(run.waiting), dice)
    pytest.fail("the machine did not end")


@pytest.fixture(scope="module")
def runs():
    return [play(seed) for seed in range(600)]


def test_it_always_ends_or_pauses_within_max_rounds(runs):
    for run in runs:
        assert len(run.recorded(ev.RoundStarted)) <= run.state.settings.max_rounds
        assert not run.state.in_flight
    reasons = {"sufficient", "max_rounds", "reading_failed", "no_progress", "budget", "service_failed"}
    assert {run.result.stop_reason for run in runs} == reasons


def test_it_reads_and_cites_nothing_flagged(runs):
    for run in runs:
        flagged = set()
        for event in run.events:
            if isinstance(event, ev.Searched):
                flagged |= {result.key for result in event.results if result.flag}
            if isinstance(event, ev.Ranked):
                flagged |= {key for key, score in event.ranking.scores.items() if score.injection >= 0.5}
            if isinstance(event, ev.ActionStarted):
                assert event.key not in flagged
        if run.state.phase == "finished":
            assert flagged.isdisjoint(source.url for source in run.result.sources)


def test_it_tries_no_page_more_than_allowed(runs):
    for run in runs:
        assert max(Counter(event.key for event in run.recorded(ev.ReadFailed)).values(), default=0) <= 2
        fetches = Counter(w.listed.result.key for w in run.started if isinstance(w, Read) and not w.listed.opened)
        for key, starts in fetches.items():
            page = run.state.page(key)
            assert page.interruptions <= 3
            assert starts <= 2 + page.interruptions


def test_no_source_answers_a_query_twice_and_no_round_repeats_one(runs):
    for run in runs:
        searches = {work.id: work for work in run.started if isinstance(work, Search)}
        answered = [searches[event.action] for event in run.recorded(ev.Searched)]
        pairs = [(work.source, query_key(work.query.text)) for work in answered]
        assert len(pairs) == len(set(pairs))
        tried = set()
        for past in run.state.rounds:
            assert tried.isdisjoint(query_key(search.query.text) for search in past.searches)
            tried |= {
                query_key(s.query.text) for s in past.searches if s.action in past.found and s.query in past.queries
            }


def test_nothing_confidential_is_sent_to_a_public_source(runs):
    sent = [(run, work) for run in runs for work in run.started if isinstance(work, Search) and work.query.confidential]
    assert sent
    assert {run.state.settings.sources[work.source].kind for run, work in sent} <= {"docs", "urls"}


def test_folding_the_stored_events_gives_the_same_state(runs):
    for run in runs[:100]:
        stored = (ev.EVENT_TYPES[event.type].model_validate_json(event.model_dump_json()) for event in run.events)
        assert reduce(evolve, stored, State()) == replace(run.state, seconds=0)

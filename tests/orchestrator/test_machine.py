"""Conversations with the machine: an outcome goes in, and the state and the next actions are checked."""

from dataclasses import replace

import pytest

from orchestrator.machine import IllegalEvent, evolve
from orchestrator.model import events as ev
from orchestrator.model.actions import Assess, Propose, Rank, Write
from orchestrator.model.rules import RunRules
from orchestrator.model.values import Usage
from orchestrator.quoting.run_result import status_of
from tests.support.conversation import ENGINE, Conversation, hit

DOCS = {"docs": "/manuals"}
SITE = {"agentize": "https://site.example"}
MANY = [f"query {n}" for n in range(9)]


def urls(works):
    return [work.listed.result.title for work in works]


def test_an_easy_question_takes_one_round_and_one_model_call():
    run = Conversation(model="m")
    run.plays_round("a", "b", sufficiency=0.9)
    run.writes()
    assert (run.result.status, run.result.stop_reason, run.result.rounds) == ("answered", "sufficient", 1)
    assert [work.by for work in run.started].count("model") == 1
    assert run.result.screening == "jev+local"


def test_an_event_outside_the_table_names_itself_and_the_phase():
    with pytest.raises(IllegalEvent, match="'stopped' cannot happen in the phase 'search'"):
        evolve(Conversation().state, ev.Stopped(reason="budget"))


def test_an_outcome_needs_its_start():
    with pytest.raises(IllegalEvent):
        evolve(Conversation().state, ev.Searched(action="never started", results=()))


def test_round_one_sends_each_query_to_every_source_and_the_candidates_to_docs():
    run = Conversation(sources=[ENGINE, DOCS], queries=["one", "two", " ONE "], candidate_queries=MANY)
    asked = [(work.source, work.query.text) for work in run.waiting]
    assert asked == [(0, "one"), (1, "one"), (0, "two"), (1, "two"), *((1, text) for text in MANY[:5])]


def test_a_candidate_that_only_docs_has_answered_can_still_go_to_the_web():
    run = Conversation(sources=[ENGINE, DOCS], candidate_queries=["tides"])
    run.plays_round("a", pick=0)
    assert [(work.source, work.query.text) for work in run.waiting] == [(0, "tides")]


def test_lists_merge_by_rank_and_duplicates_once():
    run = Conversation(sources=[ENGINE, "brave"])
    run.finds("x", "a", "y", work=run.waiting[1])
    run.finds("a", "b")
    assert [item.result.title for item in run.next.listed] == ["a", "x", "b", "y"]


def test_one_flagged_copy_bans_the_address_for_the_run_and_evicts_its_passages():
    run = Conversation(candidate_queries=MANY)
    run.plays_round("a", "b", pick=0)
    run.finds(hit("a", flag="an order"), "c")
    run.ranks()
    assert "https://a.example/" in run.next.banned
    run.reads_all()
    assert [piece.title for piece in run.next.brief.evidence] == ["b", "c"]
    run.judges(0.1, 0)
    run.finds("a")
    assert isinstance(run.next, Assess)


def test_a_page_reached_by_a_redirect_is_evicted_when_its_target_is_flagged():
    run = Conversation(candidate_queries=MANY)
    run.finds("a")
    run.ranks()
    run.opens(at="https://b.example/?utm_source=x")
    run.judges(0.1, 0)
    run.finds(hit("b", flag="an order"))
    assert run.next.brief.evidence == ()


def test_what_jev_flags_is_not_read_even_when_it_is_relevant():
    run = Conversation()
    run.finds("a", "b")
    run.ranks(planted=["a"])
    assert urls(run.waiting) == ["b"]


def test_no_more_than_top_k_are_read_and_new_results_come_first():
    run = Conversation(top_k=2, candidate_queries=MANY)
    run.plays_round("a", "b", "c", pick=0)
    run.finds("a", "b", "d")
    run.ranks()
    assert [(work.listed.result.title, work.listed.opened) for work in run.waiting] == [("d", False), ("a", True)]


def test_named_urls_are_read_without_being_ranked():
    run = Conversation(sources=[{"urls": ["https://a.example/", "https://b.example/"]}], top_k=1)
    run.finds(hit("a", snippet=""), hit("b", snippet=""))
    assert urls(run.waiting) == ["a", "b"]


def test_a_failure_that_may_pass_is_retried_once_and_alone():
    run = Conversation()
    run.finds("a", "b", "c", "d")
    run.ranks()
    run.does_not_open(may_pass=True)
    run.does_not_open(may_pass=True)
    run.does_not_open(may_pass=False)
    assert urls(run.waiting) == ["d"]
    run.opens()
    assert urls(run.waiting) == ["a"]
    run.does_not_open(may_pass=True)
    assert urls(run.waiting) == ["b"]
    run.opens()
    assert sorted(piece.title for piece in run.next.brief.evidence if not piece.read) == ["a", "c"]


def test_a_snippet_is_not_kept_where_the_site_forbids_it():
    run = Conversation()
    run.finds("a")
    run.ranks()
    run.does_not_open(keep_snippet=False)
    assert run.next.brief.evidence == ()


def test_failed_reading_ends_the_run_at_the_first_not_enough_from_round_two():
    run = Conversation(candidate_queries=MANY, max_rounds=9)
    run.finds("a")
    run.ranks()
    run.does_not_open()
    run.judges(0.1, 0)
    run.plays_round("b", pick=0)
    run.writes()
    assert (run.result.status, run.result.stop_reason, run.result.rounds) == ("thin", "reading_failed", 2)
    assert "Could not open https://a.example/: 503. Only its search snippet was used." in run.result.gaps


def test_the_last_round_offers_no_candidate_and_ends_thin():
    run = Conversation(candidate_queries=MANY, max_rounds=1)
    run.plays_round("a")
    run.writes()
    assert run.state.round.offered == ()
    assert (run.result.status, run.result.stop_reason) == ("thin", "max_rounds")


@pytest.mark.parametrize("results", [(), tuple("abcdefghij")])
def test_two_rounds_with_nothing_new_end_the_run(results):
    run = Conversation(candidate_queries=MANY, max_rounds=50)
    while run.state.phase == "search":
        run.plays_round(*results, pick=0)
    assert (run.state.stop_reason, run.state.rounds_used) == ("no_progress", 3 if results else 2)


def test_the_decision_table_stops_the_run_before_the_lack_of_progress_does():
    run = Conversation(candidate_queries=MANY, max_rounds=2)
    run.plays_round(pick=0)
    run.plays_round()
    assert (run.result.status, run.result.stop_reason) == ("no_evidence", "max_rounds")


def test_proposing_retires_the_candidates_and_runs_the_first_new_query():
    run = Conversation(candidate_queries=["old"], model="m")
    run.plays_round("a")
    assert isinstance(run.next, Propose)
    run.proposes("WHO keeps  the light", "fresh", "spare")
    assert run.next.query.text == "fresh"
    run.finds("b")
    run.ranks()
    run.opens()
    assert [query.text for query in run.next.candidates if query.origin != "evidence"] == ["spare"]


def test_with_no_evidence_the_model_is_never_called():
    run = Conversation(model="m")
    run.plays_round()
    assert run.next.by == "extractive"
    run.proposes()
    assert (run.result.status, run.result.stop_reason, run.result.claims) == ("no_evidence", "no_progress", [])


def test_beside_a_keyless_judges_pick_the_model_is_asked_for_other_words_once():
    run = Conversation(judge="local", model="m", max_rounds=4)
    for name, text in (("a", "The light was kept by Ada Brook."), ("b", "The light stands on Gull Rock.")):
        while run.state.phase == "search":
            run.finds(name)
        run.ranks()
        run.opens(text)
        run.judges(0.1, 0)
        if name == "a":
            run.proposes("lighthouse warden")
            assert [work.query.origin for work in run.waiting] == ["evidence", "model"]
    assert run.state.phase == "search"


def test_a_model_that_cannot_propose_leaves_that_to_the_keyless_path_with_a_note():
    run = Conversation(model="m")
    run.plays_round("a")
    run.fails()
    assert run.next.by == "extractive"
    run.proposes()
    run.writes()
    assert "The model could not propose searches: it is down." in run.result.gaps


def test_enough_of_nothing_is_not_enough():
    run = Conversation(max_rounds=1)
    run.plays_round(sufficiency=0.99)
    assert run.result.stop_reason == "max_rounds"


def test_a_confidential_query_goes_to_no_public_source():
    protected = SITE | {"header_env": {"Authorization": "TOKEN"}}
    run = Conversation(sources=[ENGINE, DOCS, protected, {"agentize": "https://open.example"}], model="m")
    run.plays_round("a")
    run.proposes("project falcon", confidential=True)
    assert [work.source for work in run.waiting] == [1, 2]


@pytest.mark.parametrize(("others", "asked"), [([DOCS], [1]), ([], [0])])
def test_an_engine_behind_a_login_gets_no_query_made_from_another_sources_secrets(others, asked):
    run = Conversation(sources=[ENGINE | {"header_env": {"Authorization": "TOKEN"}}, *others], model="m")
    run.plays_round("a")
    run.proposes("project falcon", confidential=True)
    assert [work.source for work in run.waiting] == asked


def test_a_question_that_held_a_credential_goes_to_no_service():
    run = Conversation(judge="lexical", sensitive=True, sources=[ENGINE, DOCS], model="m")
    assert [work.source for work in run.waiting] == [1]
    run.plays_round("a", sufficiency=0.9)
    assert run.next.by == "extractive"


@pytest.mark.parametrize(("step", "status"), [(Rank, "fail_open"), (Assess, "partial")])
def test_a_silent_jev_is_recorded_as_unknown_and_the_lexical_judge_decides(step, status):
    run = Conversation()
    run.finds("a")
    if step is Rank:
        run.fails()
    run.ranks()
    run.opens()
    if step is Assess:
        run.fails()
    assert run.next.by == "lexical"
    run.judges(0.9)
    run.writes()
    (decided,) = run.recorded(ev.Decided)
    assert (decided.status, decided.decision, decided.followed) == (status, "unknown", "answer")
    assert (run.result.status, run.result.judge, run.result.screening) == ("answered", "lexical", "local-only")


def test_a_rejected_key_pauses_and_resuming_asks_jev_again():
    run = Conversation()
    run.finds("a")
    run.fails("key", "Jev rejected TYPESAFE_API_KEY")
    assert run.result.gaps[0] == "Paused: Jev rejected TYPESAFE_API_KEY. Continue with: research resume r"
    run.restart()
    assert (type(run.next), run.next.by) == (Rank, "jev")


def test_a_passage_that_jev_flags_is_dropped_and_the_question_asked_again():
    run = Conversation()
    run.finds("a", "b")
    run.ranks()
    run.reads_all()
    run.judges(None, flagged={run.next.brief.evidence[0].id: 0.9})
    assert [piece.title for piece in run.next.brief.evidence] == ["b"]


def test_when_every_source_fails_the_run_pauses_and_uses_no_round():
    run = Conversation(sources=[ENGINE, "brave"], max_rounds=1)
    run.fails()
    run.fails()
    assert (run.result.status, run.result.stop_reason, run.result.rounds) == ("paused", "service_failed", 0)
    run.restart()
    assert [work.source for work in run.waiting] == [0, 1]
    run.fails()
    run.plays_round("a", sufficiency=0.9)
    run.writes()
    assert (run.result.status, run.result.rounds) == ("answered", 1)
    assert run.result.gaps == ["Could not search searxng http://engine.example: it is down."]


def test_a_bad_draft_gets_one_more_try_and_then_the_extractive_writer():
    run = Conversation(model="m")
    run.plays_round("a", sufficiency=0.9)
    run.fails("bad_reply", "it was cut off")
    assert (run.next.by, run.next.assignment.problem) == ("model", "it was cut off")
    run.writes(claims=0)
    assert run.next.by == "extractive"
    run.writes()
    assert "the extractive answer stands in" in run.result.gaps[0]


def test_a_model_that_abstains_is_not_said_to_have_misquoted_and_its_reason_is_shown():
    run = Conversation(model="m")
    run.plays_round("a", sufficiency=0.9)
    for _ in range(2):
        run.writes(claims=0, gaps=("The passages do not give the cost.",))
    run.writes()
    assert "(it made no claim that it backed with a quote)" in run.result.gaps[0]
    assert run.result.gaps[1] == "The passages do not give the cost."


def test_a_failed_writer_pauses_and_resuming_only_writes():
    run = Conversation(model="m")
    run.plays_round("a", sufficiency=0.9)
    run.fails()
    assert run.result.status == "paused"
    run.restart()
    assert (type(run.next), run.next.by, run.next.assignment.problem) == (Write, "model", "")


def test_a_page_that_kills_the_process_is_started_three_times_and_spares_the_others():
    run = Conversation()
    run.finds("poison", "b")
    run.ranks()
    for _ in range(2):
        assert urls(run.waiting) == ["poison", "b"]
        run.restart()
    assert urls(run.waiting) == ["poison"]
    run.restart()
    run.opens()
    assert {piece.title: piece.read for piece in run.next.brief.evidence} == {"poison": False, "b": True}


def test_a_model_call_interrupted_three_times_gives_way_to_the_extractive_writer():
    run = Conversation(model="m")
    run.plays_round("a", sufficiency=0.9)
    for _ in range(3):
        assert run.next.by == "model"
        run.restart()
    assert run.next.by == "extractive"


def test_spent_time_starts_no_read_and_still_gets_an_extractive_answer():
    run = Conversation(model="m", budget={"seconds": 5})
    run.time_passes(6)
    run.finds("a")
    run.ranks()
    run.judges(0.9)
    run.writes()
    assert [work.by for work in run.started[1:]] == ["lexical", "lexical", "extractive"]
    assert (run.result.status, run.result.stop_reason, run.result.sources[0].read) == ("thin", "budget", False)


@pytest.mark.parametrize(("cause", "budget"), [("time", "budget.seconds"), ("budget", "budget.tokens")])
def test_a_model_that_uses_up_the_budget_leaves_the_keyless_answer_its_status(cause, budget):
    run = Conversation(model="m")
    run.plays_round("a", sufficiency=0.9)
    run.fails(cause, f"{budget} is spent")
    run.writes()
    assert (run.result.status, run.result.stop_reason) == ("answered", "budget")
    assert run.result.gaps == [
        f"The model's answer could not be used ({budget} is spent), so the extractive answer stands in."
    ]
    earlier = replace(run.state, start=run.state.frozen.model_copy(update={"rules": RunRules()}))
    assert status_of(earlier, run.result.claims) == "thin"


@pytest.mark.parametrize(("short", "status"), [("yes", "answered"), (None, "thin")])
def test_a_verdict_that_the_judge_left_to_the_writer_must_be_given(short, status):
    run = Conversation(model="m")
    run.finds("a")
    run.ranks()
    run.opens()
    run.judges(0.9, left_open=True)
    run.writes(short_answer=short)
    assert (run.result.status, bool(run.result.gaps)) == (status, not short)


def test_a_model_that_agrees_that_the_answer_is_not_there_is_not_asked_again():
    run = Conversation(model="m", max_rounds=1)
    run.plays_round("a")
    run.writes(claims=0)
    assert run.next.by == "extractive"
    run.writes()
    assert "The model gave no answer either" in run.result.gaps[1]


def test_a_call_that_cost_more_than_foreseen_is_the_last_paid_one():
    run = Conversation(model="m", budget={"tokens": 100})
    run.finds("a")
    run.tell(ev.Failed(action=run.next.id, by="jev", cause="bad_reply", message="?", usage=Usage(tokens=101)))
    run.ranks()
    run.opens()
    run.judges(0.9)
    run.writes()
    assert {work.by for work in run.started[2:]}.isdisjoint({"jev", "model"})
    assert (run.result.stop_reason, run.result.usage.tokens) == ("budget", 101)


def test_an_agentized_site_gives_three_reads_a_search():
    run = Conversation(sources=[SITE, ENGINE])
    run.finds(*"abcde")
    run.finds("x")
    run.ranks()
    assert urls(run.waiting) == ["a", "x", "b", "c"]


def test_an_agentized_site_rests_after_two_misses():
    run = Conversation(sources=[SITE, ENGINE], candidate_queries=MANY, max_rounds=5)
    for name in "ab":
        run.finds("noise")
        run.finds(name)
        run.ranks(irrelevant=["noise"])
        run.reads_all()
        run.judges(0.1, 0)
    assert [work.source for work in run.waiting] == [1]


@pytest.mark.parametrize(("model", "confidence"), [(None, 0.8), ("gpt", None)])
def test_the_result_names_the_judge_that_decided_and_its_confidence_is_only_for_quotes(model, confidence):
    run = Conversation(judge="local", model=model)
    run.finds("a")
    run.ranks()
    run.opens()
    run.judges(0.9, stood_in="lexical", confidence=0.8)
    run.writes()
    assert (run.result.status, run.result.judge, run.result.confidence) == ("answered", "lexical", confidence)
    assert "`embedder: multilingual` would do better" in run.result.gaps[0]

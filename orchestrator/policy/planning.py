"""Which queries are on offer, and which sources each may go to."""

from collections.abc import Iterable

from orchestrator.model.events import PlannedSearch, RoundStarted, SearchEnded
from orchestrator.model.rules import query_key
from orchestrator.model.state import State
from orchestrator.model.values import Query
from orchestrator.policy import candidates as made
from orchestrator.policy.rules import MAX_CANDIDATES


def sources_for(state: State, query: Query) -> list[int]:
    """The sources that may be asked this and have not been."""
    key = query_key(query.text)
    if not key or any(query_key(tried.text) == key for tried in state.tried):
        return []
    searches = [(search, past) for past in state.rounds for search in past.searches]
    asked = [s.source for s, past in searches if s.action in past.found and query_key(s.query.text) == key]
    misses = [s.source for s, past in searches if past.selected and s.action in past.selected.missed]
    return [
        position
        for position, traits in enumerate(state.traits)
        if position not in asked
        and not (traits.misses and misses.count(position) >= traits.misses)
        and not (traits.sends_queries and state.frozen.sensitive)
        and not (
            traits.sends_queries and (query.confidential or state.keeps_to_itself) and not _may_know(state, position)
        )
    ]


def _may_know(state: State, source: int) -> bool:
    """Whether the source may be sent a confidential query."""
    others = any(traits.confidential for position, traits in enumerate(state.traits) if position != source)
    return state.traits[source].confidential and not (state.traits[source].relays and others)


def runnable(state: State, queries: Iterable[Query], *, less: Iterable[Query] = ()) -> tuple[Query, ...]:
    """Each once, and only those that some source can still be asked."""
    seen, kept = {query_key(query.text) for query in less}, []
    for query in queries:
        if (key := query_key(query.text)) not in seen and sources_for(state, query):
            seen.add(key)
            kept.append(query)
    return tuple(kept)


def first_queries(state: State) -> tuple[Query, ...]:
    given = [Query(text=text, origin="user", broad=state.frozen.report) for text in state.settings.queries]
    return runnable(state, given or [Query(text=state.question, origin="question", broad=state.frozen.report)])


def first_round(state: State) -> RoundStarted:
    """With pages from a parent, a source that is not free is asked only once those prove not to be enough."""
    asked, lineage = first_queries(state), state.frozen.lineage
    if not lineage or not lineage.results:
        return round_started(state, asked, candidates(state))
    at_once = state.settings.max_rounds == 1 or state.settings.queries or all(traits.free for traits in state.traits)
    own = round_started(state, asked if at_once and not state.spots else (), () if state.spots else candidates(state))
    query = Query(text=f"pages read for: {lineage.question}", origin="parent", broad=state.frozen.report)
    sources = dict.fromkeys(result.source for result in lineage.results)
    recalls = (PlannedSearch(action=f"r1.recall.{source + 1}", source=source, query=query) for source in sources)
    return RoundStarted(round=1, queries=(*own.queries, query), searches=(*own.searches, *recalls))


def retired(state: State) -> tuple[Query, ...]:
    """The candidates that a judge turned down."""
    turned_down = (past for past in state.rounds if past.decided and past.decided.followed == "propose_queries")
    return tuple(query for past in turned_down for query in past.offered)


def candidates(state: State) -> tuple[Query, ...]:
    """The user's, then what is left of the writer's, then those made from the evidence."""
    given = (Query(text=text, origin="user") for text in state.settings.candidate_queries)
    proposed = (query for past in reversed(state.rounds) if past.proposed for query in past.proposed.queries)
    derived = made.from_evidence(state.brief()) if state.rounds else ()
    held_back = first_queries(state) if state.recalled else ()
    return runnable(state, (*held_back, *given, *proposed, *derived), less=retired(state))[:MAX_CANDIDATES]


def round_started(state: State, queries: tuple[Query, ...], others: Iterable[Query]) -> RoundStarted:
    """A source that is free to ask gets the other candidates too."""
    index = len(state.rounds) + 1
    pairs = [(source, query) for query in queries for source in sources_for(state, query)]
    for query in runnable(state, others, less=queries)[:MAX_CANDIDATES]:
        pairs += [(source, query) for source in sources_for(state, query) if state.traits[source].free]
    searches = tuple(
        PlannedSearch(action=f"r{index}.search.{number}", source=source, query=query)
        for number, (source, query) in enumerate(pairs, 1)
    )
    return RoundStarted(round=index, queries=queries, searches=searches)


def search_ended(state: State) -> SearchEnded:
    """A candidate that only free sources have answered stays on offer while another source could be asked it."""
    this = state.round
    answered = {query_key(s.query.text): s.query for s in this.searches if s.action in this.found}.values()
    tried = tuple(query for query in answered if query in this.queries or not sources_for(state, query))
    return SearchEnded(round=this.index, queries=this.queries, tried=tried)

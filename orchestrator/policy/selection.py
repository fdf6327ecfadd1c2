"""From the sources' lists to the few results that a round reads."""

from collections import Counter

from orchestrator.model.events import Flag, Screened, Selected
from orchestrator.model.state import PageLog, State
from orchestrator.model.values import Listed, Query, Result
from orchestrator.policy.evidence import jev_reason
from orchestrator.policy.rules import is_injection
from orchestrator.text.urls import canonical

MAX_PAGE_ATTEMPTS = 2
MAX_STARTS = 3
"""Of an action that keeps being interrupted, so that a page that kills the process cannot do so for ever."""
AGENTIZE_READS = 3


def merge(state: State) -> dict[str, Listed]:
    """Every list's first result, then every second, and so on: scores mean nothing outside their own list."""
    hits = [
        (rank, position, search.query, result)
        for position, search in enumerate(state.round.searches)
        if search.action in state.round.found
        for rank, result in enumerate(state.round.found[search.action].results)
    ]
    copies: dict[str, list[tuple[Query, int, Result]]] = {}
    for rank, _, query, result in sorted(hits, key=lambda hit: hit[:2]):
        copies.setdefault(result.key, []).append((query, rank, result))

    def preferred(result: Result) -> bool:
        """A source that the user named opens its own pages: it has the credentials, and the publisher's text."""
        return state.settings.sources[result.source].kind in ("agentize", "urls", "mediawiki", "wikipedia")

    merged = {}
    for key, found in copies.items():
        results = [result for *_, result in found]
        result = next(filter(preferred, results), results[0])
        if earlier := state.results.get(key):
            result = result.model_copy(update=earlier.model_dump(include={"id", "url", "source", "confidential"}))
        found_by = tuple((query, rank) for query, rank, _ in found)
        merged[key] = Listed(result=result, found_by=found_by, opened=bool(state.page(key).opened_at))
    return merged


def screened(state: State) -> Screened:
    """Leave out what is flagged or banned, what will not open, and what was read under another address."""
    answered = (state.round.found[s.action] for s in state.round.searches if s.action in state.round.found)
    flags = {
        result.key: Flag(key=result.key, url=result.url, reason=result.flag)
        for searched in answered
        for result in searched.results
        if result.flag
    }
    barred = {*state.banned, *flags, *(canonical(flag.url) for flag in flags.values())}
    aliases = {page.opened_at for key, page in state.pages.items() if page.opened_at != canonical(key)} - {*state.pages}
    keys = tuple(
        key
        for key, listed in merge(state).items()
        if barred.isdisjoint((key, canonical(listed.result.url), state.page(key).opened_at))
        and key not in aliases
        and may_try(state.page(key))
    )
    return Screened(round=state.round.index, keys=keys, flagged=tuple(flags.values()))


def may_try(page: PageLog) -> bool:
    passing = all(failure.may_pass for failure in page.failures)
    return passing and len(page.failures) < MAX_PAGE_ATTEMPTS and page.interruptions < MAX_STARTS


def to_rank(state: State) -> tuple[Listed, ...]:
    """An address from `urls` is not ranked: the user chose it, and nothing is known of it until it is read."""
    sources = state.settings.sources
    return tuple(item for item in state.round.listed.values() if sources[item.result.source].kind != "urls")


def selected(state: State) -> Selected:
    """The judge's order, results that are new to the run first, cut to `top_k`."""
    this = state.round
    offered = {item.result.key: item.result for item in to_rank(state)}
    order, scores = (this.ranked.ranking.order, this.ranked.ranking.scores) if this.ranked else ((), {})
    flags = tuple(
        Flag(key=key, url=result.url, by="jev", reason=jev_reason(scores[key].injection))
        for key, result in offered.items()
        if key in scores and is_injection(scores[key])
    )
    barred = {name for flag in flags for name in (flag.key, canonical(flag.url))}
    known = {key for earlier in state.rounds[:-1] for key in earlier.listed}

    def allowed(key: str) -> bool:
        return barred.isdisjoint((key, canonical(this.listed[key].result.url), state.page(key).opened_at))

    wanted = sorted((key for key in dict.fromkeys(order) if key in offered and allowed(key)), key=known.__contains__)
    named = [key for key in this.listed if key not in offered and allowed(key)]
    keys = (*named, *_within_site_limits(state, wanted)[: state.settings.top_k])
    missed = tuple(
        search.action
        for search in this.searches
        if search.action in this.found and not any(result.key in keys for result in this.found[search.action].results)
    )
    return Selected(
        round=this.index, keys=keys, new=sum(key not in known for key in keys), flagged=flags, missed=missed
    )


def _within_site_limits(state: State, keys: list[str]) -> list[str]:
    """An Agentized site is asked for a few resources a search, no more."""
    this, reads, kept = state.round, Counter[str](), []
    for key in keys:
        result = this.listed[key].result
        if state.settings.sources[result.source].kind == "agentize" and not this.listed[key].opened:
            searches = [
                search.action
                for search in this.searches
                if search.source == result.source
                and search.action in this.found
                and any(hit.key == key for hit in this.found[search.action].results)
            ]
            if any(reads[action] >= AGENTIZE_READS for action in searches):
                continue
            reads.update(searches)
        kept.append(key)
    return kept

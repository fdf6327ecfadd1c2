"""From the sources' lists to the few results that a round reads."""

from collections import Counter

from orchestrator.model.events import Flag, Merged, Screened, Selected
from orchestrator.model.state import State
from orchestrator.model.values import Listed, Result
from orchestrator.policy.evidence import evicted, is_barred
from orchestrator.policy.works import first_keys
from orchestrator.text.urls import canonical
from orchestrator.text.wording import taken_for_injection


def screened(state: State) -> Screened:
    """Merge, and leave out what is flagged or banned, what will not open, and what was read under another name."""
    this = state.round
    hits = [
        (position, rank, result)
        for position, search in enumerate(this.searches)
        if search.action in this.found
        for rank, result in enumerate(this.found[search.action].results)
    ]
    flags = tuple({result.key: _flag(result, result.flag) for *_, result in hits if result.flag}.values())
    barred = _barred(state, flags)
    aliases = {page.opened_at for key, page in state.pages.items() if page.opened_at != canonical(key)} - {*state.pages}
    # Every list's first result, then every second, and so on: scores mean nothing outside their own list.
    copies: dict[str, list[tuple[int, int, Result]]] = {}
    work = first_keys((*state.results.values(), *state.found))
    for hit in sorted(hits, key=lambda hit: (this.searches[hit[0]].query.origin == "parent", hit[1])):
        copies.setdefault(work[hit[2].key], []).append(hit)
    barred_works = {work[name] for name in barred if name in work}
    merged = {}
    for first, found in copies.items():
        shown = _to_show(state, [copy for *_, copy in found])
        key = found[shown][2].key
        if first in barred_works or (first in state.results and key not in state.results):
            continue
        url = state.results.get(key, found[shown][2]).url
        if not is_barred(state, key, url, barred) and key not in aliases and may_try(state, key):
            merged[key] = Merged(hits=tuple(hit[:2] for hit in found), shown=shown, as_before=key in state.results)
    return Screened(
        round=this.index,
        keys=tuple(merged),
        merged=tuple(merged.values()),
        flagged=flags,
        evicted=evicted(state, barred),
    )


def _to_show(state: State, copies: list[Result]) -> int:
    """A source that opens its own pages has the credentials, and the publisher's text. Of papers, one with a text."""

    def worth(n: int) -> tuple[bool, ...]:
        copy = copies[n]
        opens = state.traits[copy.source].returns == "text"
        return copy.key in state.results, opens, bool(copy.text_url), bool(copy.aliases and copy.snippet)

    return max(range(len(copies)), key=worth)


def _flag(result: Result, reason: str, by: str = "local") -> Flag:
    return Flag(key=result.key, url=result.url, address=canonical(result.url), reason=reason, by=by)


def _barred(state: State, flags: tuple[Flag, ...]) -> set[str]:
    return {*state.banned, *(name for flag in flags for name in (flag.key, flag.address))}


def may_try(state: State, key: str) -> bool:
    page, rules = state.page(key), state.rules
    passing = all(failure.may_pass for failure in page.failures)
    return passing and len(page.failures) < rules.page_attempts and page.interruptions < rules.starts


def to_rank(state: State) -> tuple[Listed, ...]:
    return tuple(item for item in state.round.listed.values() if state.traits[item.result.source].ranked)


def selected(state: State) -> Selected:
    """The judge's order, results that are new to the run first, cut to `top_k`."""
    this = state.round
    offered = {item.result.key: item.result for item in to_rank(state)}
    order, scores = (this.ranked.ranking.order, this.ranked.ranking.scores) if this.ranked else ((), {})
    flags = tuple(
        _flag(result, taken_for_injection(this.ranked.by, scores[key].injection), this.ranked.by)
        for key, result in offered.items()
        if this.ranked and key in scores and state.rules.is_injection(scores[key])
    )
    barred = _barred(state, flags)
    allowed = [key for key, item in this.listed.items() if not is_barred(state, key, item.result.url, barred)]
    known = {key for earlier in state.rounds[:-1] for key in earlier.listed}
    wanted = sorted((key for key in dict.fromkeys(order) if key in offered and key in allowed), key=known.__contains__)
    keys = (
        *(key for key in allowed if key not in offered),
        *_within_site_limits(state, wanted)[: state.settings.top_k],
    )
    missed = tuple(
        search.action
        for search in this.searches
        if search.action in this.found and not any(result.key in keys for result in this.found[search.action].results)
    )
    new = sum(key not in known for key in keys)
    return Selected(round=this.index, keys=keys, new=new, flagged=flags, missed=missed, evicted=evicted(state, barred))


def _within_site_limits(state: State, keys: list[str]) -> list[str]:
    """Some sites are asked for a few resources a search, no more."""
    this, reads, kept = state.round, Counter[str](), []
    for key in keys:
        result = this.listed[key].result
        if (most := state.traits[result.source].reads_per_search) and not this.listed[key].opened:
            searches = [
                search.action
                for search in this.searches
                if search.source == result.source
                and search.action in this.found
                and any(hit.key == key for hit in this.found[search.action].results)
            ]
            if any(reads[action] >= most for action in searches):
                continue
            reads.update(searches)
        kept.append(key)
    return kept

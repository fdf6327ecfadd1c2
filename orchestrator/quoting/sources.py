"""The sources of an answer, and what a reader must be warned of in them."""

from collections.abc import Iterator, Mapping

from orchestrator.model.result import Source
from orchestrator.model.state import State
from orchestrator.model.values import Evidence, Result
from orchestrator.policy import works
from orchestrator.text.passages import shorten
from orchestrator.text.urls import host_of

MAX_NAMED = 3


def numbered(state: State, pieces: tuple[Evidence, ...]) -> dict[str, Source]:
    """By key, in the order of their first pieces."""
    known = works.copies(state)
    sources: dict[str, Source] = {}
    for piece in pieces:
        if piece.key not in sources:
            result = works.with_all(state.results[piece.key], known[piece.key])
            sources[piece.key] = Source(
                n=len(sources) + 1,
                id=result.id,
                url=result.url,
                title=piece.title,
                publisher=result.publisher or host_of(result.url),
                read=bool(state.page(piece.key).opened_at),
                date=piece.date,
                authors=list(result.authors),
                doi=result.doi,
                retracted=result.retracted,
                abstract_only=bool(state.why_abstract(piece.key)),
                undated=bool(state.settings.period) and not piece.date,
            )
    return sources


def retractions(sources: Mapping[str, Source]) -> Iterator[str]:
    for source in sources.values():
        if source.retracted:
            yield f"{_named([source])} has been retracted or withdrawn. Do not rely on it."


def cautions(state: State, sources: Mapping[str, Source]) -> Iterator[str]:
    """What was not read of these, and what `since` and `until` could not tell or left out."""
    by_reason: dict[str, list[Source]] = {}
    for key, source in sources.items():
        if why := state.why_abstract(key):
            by_reason.setdefault(why, []).append(source)
    for why, papers in by_reason.items():
        yield f"Only the abstract was read of {_named(papers)}: {why}."
    period = state.settings.period
    if undated := [source for source in sources.values() if source.undated]:
        yield f"Kept though undated, and so perhaps from {period.outside}: {_named(undated)}."
    dropped = {
        key: state.results[key]
        for past in state.rounds
        for key, page in sorted(past.read.items())
        if not period.holds(state.results[key].date or page.date)
    }
    if dropped:
        yield f"Opened and left out, as dated {period.outside}: {_named(list(dropped.values()))}."
    elif period and state.stop_reason != "sufficient":
        yield f"Whatever is dated {period.outside} was left out."


def _named(sources: list[Source] | list[Result]) -> str:
    names = ", ".join(f"“{shorten(source.title or source.id, 80)}”" for source in sources[:MAX_NAMED])
    return f"{names} and {len(sources) - MAX_NAMED} more" if sources[MAX_NAMED:] else names

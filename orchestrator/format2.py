"""What the events of format 2 leave out, worked out as the release that wrote them did.

That release did not record what merged or what became evidence. This file is frozen: it repeats that release's rules
on purpose, and calls nothing that may be tuned, so that its runs fold the same for ever.
"""

import re
from urllib.parse import urlsplit, urlunsplit

from orchestrator.model import events as ev
from orchestrator.model.settings import SourceSpec
from orchestrator.model.state import State
from orchestrator.model.values import Traits

_TRACKING = (
    r"(?i)(utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|twclid|igshid|srsltid|mc_[ce]id|_ga|_gl"
    r"|_hs(enc|mi)|mkt_tok|ref_src)(=|$)"
)
_TRAITS = {
    "docs": Traits(free=True, confidential=True, sends_queries=False),
    "urls": Traits(sends_queries=False, ranked=False),
    "agentize": Traits(reads_per_search=3, misses=2),
    "mediawiki": Traits(),
    "wikipedia": Traits(),
}


def completed(state: State, event: ev.Event) -> ev.Event:
    """The event with its outcome filled in. One that holds its outcome comes back as it is."""
    missing: dict[str, object]
    match event:
        case ev.RunStarted(traits=()):
            writer = "model" if event.settings.model and not event.sensitive else "extractive"
            traits = tuple(map(_traits, event.settings.sources))
            missing = {"traits": traits, "writer": writer, "remote": ("jev", "model")}
        case ev.Searched(requested=None):
            missing = {"requested": any(state.traits[result.source].sends_queries for result in event.results)}
        case ev.Outcome(requested=None) if event.usage.tokens:
            missing = {"requested": True}
        case ev.Screened(merged=None):
            missing = {"merged": tuple(_merged(state, key) for key in event.keys), **_bans(state, event.flagged)}
        case ev.Selected() if not all(flag.address for flag in event.flagged):
            missing = _bans(state, event.flagged)
        case ev.PageRead(address=""):
            missing = {"address": _canonical(event.url)}
        case ev.ReadingEnded(order=None):
            missing = _gathered(state, event.snippets)
        case _:
            return event
    return event.model_copy(update=missing)


def _traits(spec: SourceSpec) -> Traits:
    traits = _TRAITS.get(spec.kind, Traits(returns="addresses"))
    return traits.model_copy(update={"confidential": True}) if spec.options.get("header_env") else traits


def _merged(state: State, key: str) -> ev.Merged:
    this = state.round
    copies = sorted(
        (rank, position, state.settings.sources[result.source].kind in ("agentize", "urls", "mediawiki", "wikipedia"))
        for position, search in enumerate(this.searches)
        for rank, result in enumerate(this.found[search.action].results if search.action in this.found else ())
        if result.key == key
    )
    shown = next((n for n, (*_, preferred) in enumerate(copies) if preferred), 0)
    return ev.Merged(hits=tuple((at, rank) for rank, at, _ in copies), shown=shown, as_before=key in state.results)


def _bans(state: State, flags: tuple[ev.Flag, ...]) -> dict[str, object]:
    flags = tuple(flag.model_copy(update={"address": _canonical(flag.url)}) for flag in flags)
    barred = {*state.banned, *(name for flag in flags for name in (flag.key, flag.address))} if flags else set()
    return {"flagged": flags, "evicted": tuple(p.id for p in state.evidence if barred & _names(state, p.key, p.url))}


def _gathered(state: State, snippets: tuple[str, ...]) -> dict[str, object]:
    this, admitted = state.round, []
    assert this.selected
    ranking = this.ranked.ranking if this.ranked else None
    have = {(state.page(piece.key).opened_at or piece.key, piece.text) for piece in state.evidence}
    pieces = [(piece.id, piece.score + piece.relevance, piece.key, piece.url) for piece in state.evidence]
    for position, key in enumerate(this.selected.keys):
        result, page = this.listed[key].result, this.read.get(key)
        score = ranking.scores.get(key) if ranking else None
        relevance = score.relevance if score else 0.5
        seen_whole = bool(ranking and score and score.injection is not None and key not in ranking.clipped)
        taken = [(passage.text, passage.score) for passage in page.passages] if page else []
        for number, (text, worth) in enumerate([(result.snippet, relevance / 2)] if key in snippets else taken):
            if (identity := (state.page(key).opened_at or key, text)) not in have:
                have.add(identity)
                piece = ev.Admitted(
                    id=f"e{this.index}.{position + 1}.{number + 1}",
                    result=position,
                    passage=None if key in snippets else number,
                    page_title=bool(page and page.title and not result.snippet),
                    score=worth,
                    relevance=relevance,
                    confidential=result.confidential,
                    vetted=seen_whole and text == result.snippet,
                )
                admitted.append(piece)
                pieces.append((piece.id, worth + relevance, key, result.url))
    pieces.sort(key=lambda piece: -piece[1])
    order = tuple(name for name, _, key, url in pieces if _names(state, key, url).isdisjoint(state.banned))
    return {"admitted": tuple(admitted), "order": order}


def _names(state: State, key: str, url: str) -> set[str]:
    return {key, _canonical(url), state.page(key).opened_at}


def _canonical(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    if parts.scheme not in ("http", "https"):
        return url
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    query = "&".join(pair for pair in parts.query.split("&") if pair and not re.match(_TRACKING, pair))
    return urlunsplit((parts.scheme, host, parts.path or "/", query, ""))

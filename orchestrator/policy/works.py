"""Which results are one work. Each index names a paper in its own way, and one may know a DOI that another lacks."""

from collections.abc import Iterable, Sequence

from orchestrator.model.state import State
from orchestrator.model.values import Result

_PREPRINTS = tuple(f"10.{prefix}/" for prefix in (48550, 1101, 64898, 21203, 2139, 20944, 26434, 31219, 31234, 36227))
"""How the DOIs of arXiv, bioRxiv, Research Square, SSRN and the other large preprint servers start."""


def first_keys(results: Iterable[Result]) -> dict[str, str]:
    """For each key and alias, the key of the first result that it is joined to, directly or by way of others."""
    joined: dict[str, str] = {}
    born: dict[str, int] = {}
    articles: dict[str, str] = {}

    def first(name: str) -> str:
        born.setdefault(name, len(born))
        while name in joined:
            name = joined[name]
        return name

    for result in results:
        own = first(result.key)
        if result.doi and not result.doi.startswith(_PREPRINTS):
            articles.setdefault(own, result.doi)
        for alias in result.aliases:
            both = sorted({own, first(alias)}, key=born.__getitem__)
            # A review's update, or a retracted article's corrected version, has the old title and a DOI of its own.
            if both[1:] and len(dois := {articles[name] for name in both if name in articles}) < 2:
                own = joined[both[1]] = both[0]
                if dois:
                    articles[own] = dois.pop()
    return {name: first(name) for name in born}


def copies(state: State) -> dict[str, list[Result]]:
    """For each result that was selected: itself, then what the indexes gave for the same paper."""
    papers = [result for result in state.found if result.aliases and not result.flag]
    work = first_keys(papers)
    return {key: [own, *(p for p in papers if work[p.key] == work.get(key))] for key, own in state.results.items()}


def with_all(result: Result, others: Sequence[Result]) -> Result:
    """What one index knows of a paper holds for the copy that was read too."""
    names = ("publisher", "authors", "doi", "retracted")
    known = {name: value for copy in (*reversed(others), result) for name in names if (value := getattr(copy, name))}
    return result.model_copy(update=known)


def retracted(state: State) -> tuple[str, ...]:
    """The ids of the evidence from papers that any index calls retracted."""
    known = copies(state)
    return tuple(piece.id for piece in state.evidence if any(copy.retracted for copy in known[piece.key]))

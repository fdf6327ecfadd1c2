"""How good one passage is, going by the ranker and the search that found it."""

from math import log

from adapters.judges.local.calibration import Logistic
from adapters.models.encoders import Ranker
from orchestrator.model.document import Passage
from orchestrator.model.values import Listed, Query
from orchestrator.text.names import phrase, subject


def as_shown(title: str, where: str, text: str) -> str:
    """A passage as the models see it: under its title and its last two headings."""
    headings = [heading for heading in where.split(" > ")[-2:] if heading and heading != title]
    return f"{' > '.join([title[:150], *headings])}: {text}" if title or headings else text


def is_sectioned(title: str, where: str) -> bool:
    """The passage stands under a heading of its own, as in a manual, so the title says less about it."""
    return where not in ("", title)


def passage_score(question: str, listed: Listed, passage: Passage, ranker: Ranker, model: Logistic) -> float:
    """Blocks while the ranker runs."""
    title = listed.result.title
    shown = as_shown(title, passage.where, passage.text)
    fit = ranker.score(question, shown)
    lead, rank = best_lead(listed)
    features = {"fit": fit / 5, "good_fit": max(fit, 0) / 5}
    if lead:
        features |= {"follows": 1, "follow_rank": log(1 + rank), "follow_title": is_about(title, lead.name)}
    else:
        features["rank"] = log(1 + min((rank for query, rank in listed.found_by if not query.name), default=0))
    if is_sectioned(title, passage.where):
        features |= {"section_fit": fit / 5, "section_follows": lead is not None}
    return model(features, keys=[listed.result.key], text=passage.text)


def best_lead(listed: Listed) -> tuple[Query | None, int]:
    """The query made from the evidence that found the result best, unless a search for the question found it."""
    if not listed.found_by or not all(query.name for query, _ in listed.found_by):
        return None, 0
    return min(listed.found_by, key=lambda found: found[1] - 3 * is_about(listed.result.title, found[0].name))


def is_about(title: str, name: str) -> float:
    """From 0 to 1: how far a title and a name are the same."""
    ours, theirs = set(phrase(subject(title)).split()), set(phrase(name).split())
    return len(ours & theirs) / (len(ours | theirs) or 1)


def promise(listed: Listed) -> float:
    """A guess that costs nothing, for which results the ranker gets to see. Lower is better."""
    lead, rank = best_lead(listed)
    if lead:
        return 3 * rank - 6 * is_about(listed.result.title, lead.name) + 4 * listed.opened
    return min((rank for _, rank in listed.found_by), default=0)

"""The first look: how good one passage is, going by the ranker and the search that found it."""

from collections.abc import Iterable
from math import log

from adapters.judges.local.calibration import Logistic
from adapters.models.encoders import Ranker
from orchestrator.model.document import Passage
from orchestrator.model.values import Evidence, Listed, Query
from orchestrator.policy.extent import best_parts
from orchestrator.text.names import file_words, phrase, subject
from orchestrator.text.terms import stems, terms

_SEEN = 1100
"""About as many characters as the ranker reads."""
_UNMATCHED = 30


def as_shown(title: str, where: str, text: str) -> str:
    """A passage as the models see it: under its title and its last two headings."""
    headings = [heading for heading in where.split(" > ")[-2:] if heading and heading != title]
    return f"{' > '.join([title[:150], *headings])}: {text}" if title or headings else text


def full_title(question: str, url: str, title: str, text: str) -> str:
    """With the file's name, if only that says what the question asks about."""
    name = file_words(url) if url.startswith("file:") else ""
    only_there = any(term in stems(name) and term not in stems(f"{title} {text}") for term in terms(question))
    return f"{name}, {title}".rstrip(", ") if only_there else title


def fit(ranker: Ranker, question: str, title: str, passage: Passage | Evidence) -> float:
    """The ranker's log-odds. It overlooks one row among many, and never sees the end of a long list."""
    windows = [text := passage.text]
    if passage.kinds.count("r") > 2:
        windows.append(text[slice(*best_parts(text, question)[0])])
    elif len(text) > _SEEN:
        windows.append(f"{text.partition(chr(10))[0][:200]}\n{text[-800:]}")
    return max(ranker.score(question, as_shown(title, passage.where, window)) for window in windows)


def is_sectioned(title: str, where: str) -> bool:
    """The passage stands under a heading of its own, as in a manual, so the title says less about it."""
    return where not in ("", title)


def passage_score(question: str, listed: Listed, passage: Passage, ranker: Ranker, model: Logistic) -> float:
    """Blocks while the ranker runs."""
    result = listed.result
    title = full_title(question, result.url, result.title, f"{passage.where} {passage.text}")
    odds = fit(ranker, question, title, passage)
    lead, rank = best_lead(listed)
    features = {"fit": odds / 5, "good_fit": max(odds, 0) / 5}
    if lead:
        features |= {"follows": 1, "follow_rank": log(1 + rank), "follow_title": is_about(result.title, lead.name)}
    else:
        features["rank"] = log(1 + _rank(listed, passage))
    if is_sectioned(result.title, passage.where):
        features |= {"section_fit": odds / 5, "section_follows": lead is not None}
        features["section_rank"] = features.get("rank", 0.0)
    return model(features, keys=[result.key], text=passage.text, where=passage.where)


def best_lead(listed: Listed) -> tuple[Query | None, int]:
    """The query made from the evidence that found the result best, unless a search for the question found it."""
    if not listed.found_by or not all(query.name for query, _ in listed.found_by):
        return None, 0
    return min(listed.found_by, key=lambda found: found[1] - 3 * is_about(listed.result.title, found[0].name))


def is_about(title: str, name: str) -> float:
    """From 0 to 1: how far a title and a name are the same."""
    ours, theirs = set(phrase(subject(title)).split()), set(phrase(name).split())
    return len(ours & theirs) / (len(ours | theirs) or 1)


def most_promising(listed: Iterable[Listed]) -> list[tuple[Listed, Passage]]:
    """Every passage that the searches matched, by a guess that costs nothing."""

    def promise(item: Listed, passage: Passage, position: int) -> float:
        lead, rank = best_lead(item)
        if lead:
            return 3 * rank - 6 * is_about(item.result.title, lead.name) + 4 * item.opened + 20 * position
        return _rank(item, passage) + 8 * position * (passage.rank is None)

    offers = [(promise(item, p, n), item, p) for item in listed for n, p in enumerate(item.result.matches)]
    return [(item, passage) for _, item, passage in sorted(offers, key=lambda offer: offer[0])]


def _rank(listed: Listed, passage: Passage) -> int:
    """Its own place in the search for the question, where the source ranks passages; else that of its page."""
    result, of_page = listed.result, min((rank for query, rank in listed.found_by if not query.name), default=0)
    if result.rank is None:
        return of_page
    own = next((each.rank for each in result.matches if each.text == passage.text), None)
    rank = _UNMATCHED if own is None else own
    # An article may be listed because the best ones name it, though its own words match little.
    return rank if is_sectioned(result.title, passage.where) or passage.text != result.snippet else min(rank, of_page)

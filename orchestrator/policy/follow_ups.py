"""What a follow-up question means, and what it takes from the run before it.

The wording rules are for English. In another language, a short question gets the earlier one's subject in brackets.
"""

import re
from collections.abc import Sequence

from orchestrator.model.family import Lineage
from orchestrator.model.settings import Settings
from orchestrator.model.state import State
from orchestrator.model.values import Result, Traits
from orchestrator.text.names import exact_words, leads
from orchestrator.text.phrases import PERSON, noun_phrases, points_back, subject_of, with_subject
from orchestrator.text.terms import coverage, keywords, stems, terms

MAX_RECALLED = 12
_WHAT_ABOUT = re.compile(r"(?i)(?:(?:and|but|so),? )?(?:what|how) about (.+?)\W*|and (?:for |in |on |with )?(.+?)\W*")
_ASKS = re.compile(r"(?i)(?:wh\w+|how|is|are|was|were|do|does|did|can|could|should|will|would|may|must|has|have)\b")
_STANDS_ALONE = 4
"""A question with so many words that carry meaning needs none from the one before."""


def lineage(earlier: State, settings: Settings, traits: Sequence[Traits]) -> Lineage:
    """Where the new run has a public source, its question borrows no word of confidential evidence."""
    public = any(source.sends_queries and (source.relays or not source.confidential) for source in traits)
    was = earlier.frozen.lineage
    secret = bool(was and was.confidential)
    before = earlier.settings.question if secret and public else earlier.question
    person, hidden = _person(earlier) if PERSON.search(settings.question) else ("", False)
    meant = spelled_out(settings.question, before, "" if hidden and public else person)
    if meant.startswith(f"{settings.question} (") and _is_a_heading(settings.question, earlier):
        meant = settings.question  # more words would only draw the search away from there
    return Lineage(
        parent=earlier.frozen.run_id,
        relation="follow_up",
        question=earlier.settings.question,
        read_as="" if meant == settings.question else meant,
        confidential=((secret or hidden) and not public) or bool(secret and was and was.relation == "section"),
        results=_recalled(earlier, settings, meant),
    )


def spelled_out(question: str, before: str, person: str = "") -> str:
    """The question, such that it can be understood without the one before. `person` is whom that one's answer named."""
    text = " ".join(question.split())
    if (short := _WHAT_ABOUT.fullmatch(text)) and not _ASKS.match(other := short[1] or short[2]):
        return _asked_of(with_subject(other, subject_of(before)), before, new=not points_back(other))
    text = re.sub(r"(?i)^(?:and|but|so),? (\w)", lambda first: first[1].upper(), text)
    if points_back(text):
        return with_subject(text, person or subject_of(before), " ".join(noun_phrases(before)))
    if not keywords(text):
        return f"{text} ({before})"
    if exact_words(text) or len(keywords(text)) >= _STANDS_ALONE:
        return question
    about = subject_of(before) or " ".join(noun_phrases(before))
    return text if stems(text).issuperset(terms(about)) else f"{text} ({about})"


def _is_a_heading(question: str, earlier: State) -> bool:
    """One that a page of the earlier report has, such as "Restoring the Dump". A single word may head anything."""
    used = {piece.key for piece in earlier.evidence}
    names = (heading.name for page in earlier.found if page.key in used for heading in page.headings)
    asked = terms(question)
    return len(asked) > 1 and not points_back(question) and any(stems(name).issuperset(asked) for name in names)


def _asked_of(other: str, before: str, *, new: bool) -> str:
    """The earlier question about something else, which takes the place of what is most like it."""
    bare = re.sub(r"(?i)^(?:the|an?) ", "", other)
    phrases, named = noun_phrases(before), exact_words(before)
    if new and (alike := [phrase for phrase in phrases if not stems(phrase).isdisjoint(terms(bare))]):
        return before.replace(alike[0], bare, 1)
    mine = exact_words(f"of {bare}")
    peers = [word for word in named if mine and word[0].isdigit() == mine[0][0].isdigit()]
    if new and peers and " ".join(peers) in before:
        return before.replace(" ".join(peers), bare, 1)
    if new and len(phrases) == 1 and not named and not mine:
        return before.replace(phrases[0], bare, 1)
    about = "" if not new else subject_of(before) or " ".join(phrases)
    return f"{bare[:1].upper()}{bare[1:]}" + (f" ({about})" if about else "")


def _person(earlier: State) -> tuple[str, bool]:
    """Whom the answer to a question of "who" named, and whether the evidence for that is confidential."""
    result = earlier.result
    if not result or not result.claims or not re.search(r"(?i)\bwhom?\b", earlier.question):
        return "", False
    quote = result.claims[0].citations[0].quote
    name = result.short_answer or next((name for _, name in leads(earlier.question, "", quote)), "")
    return name.rstrip("."), any(piece.confidential for piece in earlier.evidence)


def _recalled(earlier: State, settings: Settings, question: str) -> tuple[Result, ...]:
    """Each page that gave evidence, if its source is still named. Its snippet is its passage nearest the question."""
    weights, found = dict.fromkeys(terms(question), 1.0), []
    for key in dict.fromkeys(piece.key for piece in earlier.evidence if piece.read):
        result = earlier.results[key]
        if (spec := earlier.settings.sources[result.source]) in settings.sources:
            own = (piece for piece in earlier.evidence if piece.key == key)
            best = max(own, key=lambda piece: coverage(weights, stems(f"{piece.where} {piece.text}")))
            shown = best.model_dump(include={"title", "where", "anchor", "kinds"}) | {"snippet": best.text}
            source = settings.sources.index(spec)
            # What another index said of a paper, such as that it is retracted, holds still.
            for known in (
                each for each in (earlier.result.sources if earlier.result else ()) if each.url == result.url
            ):
                shown |= {"retracted": known.retracted, "doi": known.doi, "authors": tuple(known.authors)}
            found.append(
                result.model_copy(update=shown | {"source": source, "rank": None, "passages": (), "headings": ()})
            )
    return tuple(found[:MAX_RECALLED])

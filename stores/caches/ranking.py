"""From the passages that words and meaning found to the documents that a search returns."""

import json
import sqlite3
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from orchestrator.model.document import Passage
from orchestrator.ports.index import Hit
from orchestrator.text.names import leads, phrase, subject
from stores.caches import copies, passage_search

T = TypeVar("T", bound=Hashable)

_DAMPING = 10
"""Of reciprocal rank fusion. It is low, so that what only one method finds still comes early."""
_BEST_PASSAGES = 40
"""These are all handed on, however many of them one document holds."""
_PASSAGES_A_DOCUMENT = 4
_FURTHER_PASSAGES = 0.15
_TITLE_ASKED_FOR = 1.3
"""How much more a passage's words count when the query holds its document's whole title."""
_LEADERS = 3
_MAX_LEADS = 24
_NAMESAKES = 2


class _Document(NamedTuple):
    id: str
    address: str
    title: str
    date: str | None


def search(
    connection: sqlite3.Connection, query: str, limit: int, near: Sequence[int] = (), paths: Sequence[str] | None = None
) -> list[Hit]:
    """`near` are the passages closest in meaning, closest first. `paths` narrows the search to those files.

    Up to `limit` documents, best first, the last few being those that the best ones name. After them come any
    others that hold one of the best passages.
    """
    scores, asked = dict(passage_search.matching(connection, query, limit * 15, paths)), phrase(query)
    if near and paths is not None:
        held = {n for (n,) in connection.execute(passage_search.OF_PATHS, {"paths": json.dumps(paths)})}
        near = [n for n in near if n in held]
    copied = copies.needless(connection, matched := _fuse(scores, near), scores)
    documents, passages = _load(connection, [n for n in matched if n not in copied])
    asked_for = {each for each in set(documents.values()) if _as_mentioned(each.title) in asked}
    scores = {n: scores[n] * (_TITLE_ASKED_FOR if of in asked_for else 1) for n, of in documents.items() if n in scores}
    by_words = sorted(scores, key=lambda n: -scores[n])
    near = [n for n in near if n in documents]

    found: dict[_Document, list[Passage]] = {}
    for rank, n in enumerate(_fuse(by_words, near)):
        if len(best := found.setdefault(documents[n], [])) < _PASSAGES_A_DOCUMENT or rank < _BEST_PASSAGES:
            best.append(replace(passages[n], rank=rank))
    order = _fuse(_by_worth((documents[n], scores[n]) for n in by_words), (documents[n] for n in near))

    kept = limit - limit // 3
    named = _named_in(connection, [(each, found[each][0]) for each in order[:_LEADERS]], asked, paths)
    last = [each for each in named if each not in order[:kept]][: limit - kept]
    chosen = [each for each in order if each not in last][: limit - len(last)] + last
    chosen += [each for each, best in found.items() if each not in chosen and (best[0].rank or 0) < 3 * limit // 2]
    return [Hit(*each, tuple(found.get(each) or [named[each]])) for each in chosen]


def _fuse(*orders: Iterable[T]) -> list[T]:
    """By rank, since scores mean nothing outside their own method. Ties go to the first order."""
    worth: dict[T, float] = {}
    for order in orders:
        for rank, item in enumerate(dict.fromkeys(order)):
            worth[item] = worth.get(item, 0) + 1 / (_DAMPING + rank)
    return sorted(worth, key=lambda item: -worth[item])


def _by_worth(matches: Iterable[tuple[_Document, float]]) -> list[_Document]:
    """A document is worth its best match, and a little for its next few."""
    worth: dict[_Document, float] = {}
    seen = Counter[_Document]()
    for document, score in matches:
        if seen[document] < _PASSAGES_A_DOCUMENT:
            worth[document] = worth.get(document, 0) + score * (_FURTHER_PASSAGES if seen[document] else 1)
        seen[document] += 1
    return sorted(worth, key=lambda document: -worth[document])


def _load(connection: sqlite3.Connection, numbers: Sequence[int]) -> tuple[dict[int, _Document], dict[int, Passage]]:
    """By address, so that ties do not depend on the order in which files were indexed."""
    rows = connection.execute(
        """select p.id, d.name, d.address, d.title, d.date, p.text, p.place, p.anchor, p.kinds
        from passages p join documents d on d.id = p.document
        where p.id in (select value from json_each(?)) order by d.address, p.id""",
        (json.dumps(numbers),),
    ).fetchall()
    documents = {row[0]: _Document(*row[1:5]) for row in rows}
    return documents, {n: Passage(text, where, False, anchor, kinds) for n, *_, text, where, anchor, kinds in rows}


def _named_in(
    connection: sqlite3.Connection, leaders: list[tuple[_Document, Passage]], asked: str, paths: Sequence[str] | None
) -> dict[_Document, Passage]:
    """The documents whose titles stand in the leaders' best passages: what a reader would look up next."""
    offers = []
    for place, (leader, passage) in enumerate(leaders):
        text, own = phrase(passage.text), _as_mentioned(leader.title)
        for worth, name in leads(asked, leader.title, passage.text)[:_MAX_LEADS]:
            offers += [
                (worth - place + (_as_mentioned(document.title) == phrase(name)), document, opening)
                for document, opening in _titled(connection, name, text, own, paths)
            ][:_NAMESAKES]
    return {document: opening for _, document, opening in sorted(offers, key=lambda offer: -offer[0])}


def _titled(
    connection: sqlite3.Connection, name: str, text: str, own: str, paths: Sequence[str] | None
) -> list[tuple[_Document, Passage]]:
    """Other documents whose title holds the name and stands in the text, shortest first, with their openings."""
    if not (passages_of := passage_search.titled(connection, name)):
        return []
    rows = connection.execute(
        """select min(p.id), d.path, d.title from passages p join documents d on d.id = p.document
        where p.id in (select value from json_each(?)) group by d.id order by length(d.title), d.address""",
        (json.dumps(passages_of),),
    )
    titles = [(n, _as_mentioned(title)) for n, path, title in rows if paths is None or path in paths][:8]
    if not (openings := [n for n, title in titles if title != own and title in text and phrase(name) in title]):
        return []
    copied = copies.needless(connection, openings, {}) if openings[1:] else ()
    documents, passages = _load(connection, [n for n in openings if n not in copied])
    return [(documents[n], passages[n]) for n in openings if n in documents]


@lru_cache(maxsize=4096)
def _as_mentioned(title: str) -> str:
    return phrase(subject(title))

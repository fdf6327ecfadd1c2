"""The documents whose title or headings name a topic. A search of passages is crowded by whichever repeats it most."""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence
from functools import partial
from math import log

from orchestrator.model.document import Passage
from orchestrator.ports.index import Hit
from orchestrator.text.headings import Subject, is_chapter, is_part_of, number_of, plain
from orchestrator.text.terms import Term, keywords
from stores.caches import copies
from stores.caches.passage_search import OF_PATHS, match_expression

_DOCUMENTS = 12
_CHAPTERS = 3
_PARTS = 12
"""Of each chapter."""
_LOOKED_AT = 5000
_WORDS = 6


def survey(connection: sqlite3.Connection, topic: str, paths: Sequence[str] | None) -> tuple[Subject, list[Hit]]:
    """The topic with its words weighed by their rarity, and those documents, best first, each with its opening."""
    subject = Subject(topic, partial(_rarity, connection), _brand(connection))
    worth: dict[int, float] = {}
    titles: dict[int, str] = {}
    sizes = Counter[tuple[int, str]]()
    for document, title, place in _headed(connection, subject, paths):
        titles[document] = title
        sizes.update((document, heading) for heading in {title, *place.split(" > ")[:3]})
    for (document, heading), size in sizes.items():
        fit = subject.named_by(heading) * (log(6 + size) if heading == titles[document] else 0.6 * log(1 + size))
        fit *= 2 if heading == titles[document] and is_chapter(heading) else 1  # its parts are not counted
        worth[document] = max(worth.get(document, 0), fit)
    best = sorted(filter(worth.get, worth), key=lambda document: (-worth[document], titles[document]))[:_DOCUMENTS]
    chapters = [titles[each] for each in best if is_chapter(titles[each]) and subject.named_by(titles[each])]
    parts = [part for chapter in chapters[:_CHAPTERS] for part in _parts(connection, chapter, paths)]
    above = [chapter for each in best for chapter in _chapter_of(connection, titles[each], paths)]
    return subject, _with_openings(connection, list(dict.fromkeys([*best, *parts, *above])))


def _rarity(connection: sqlite3.Connection, term: Term) -> float:
    """By documents. A word that none has could only lower every heading alike."""
    sql = """select count(distinct p.document), (select count(*) from documents) from passage_terms
        join passages p on p.id = passage_terms.rowid where passage_terms match ?"""
    holding, every = connection.execute(sql, (match_expression(connection, term.word) or '""',)).fetchone()
    return log(1.2 * (every + 3) / holding) if holding else 0.1


def _brand(connection: sqlite3.Connection) -> str:
    titles = [plain(title) for (title,) in connection.execute("select title from documents limit 300")]
    counts = Counter(word for title in titles for word in keywords(title))
    return next((word for word, count in counts.most_common(1) if count >= max(len(titles) / 2, 10)), "")


def _headed(
    connection: sqlite3.Connection, subject: Subject, paths: Sequence[str] | None
) -> list[tuple[int, str, str]]:
    """The passages under a title or heading that has one of the topic's rarest words."""
    rarest = sorted(subject.weights, key=lambda term: -subject.weights[term])[:_WORDS]
    if not (words := " OR ".join(filter(None, (match_expression(connection, term.word) for term in rarest)))):
        return []
    return connection.execute(
        f"""select d.id, d.title, p.place from passage_terms
        join passages p on p.id = passage_terms.rowid join documents d on d.id = p.document
        where passage_terms match :expression {"" if paths is None else f"and +p.id in ({OF_PATHS})"}
        order by passage_terms.rank limit {_LOOKED_AT}""",
        {"expression": f"{{title heading}} : ({words})", "paths": json.dumps(paths)},
    ).fetchall()


def _parts(connection: sqlite3.Connection, chapter: str, paths: Sequence[str] | None) -> list[int]:
    titles = _titled(connection, f"{number_of(chapter)[0]}.%", paths)
    parts = sorted((int(number_of(title)[-1]), n) for n, title in titles if is_part_of(title, chapter))
    return [n for _, n in parts[:_PARTS]]


def _chapter_of(connection: sqlite3.Connection, part: str, paths: Sequence[str] | None) -> list[int]:
    """A page that is headed "Security" is not understood without it."""
    titles = _titled(connection, f"%{number[0]}%", paths) if len(number := number_of(part)) == 2 else []
    return [n for n, title in titles if is_part_of(part, title)][:_CHAPTERS]


def _titled(connection: sqlite3.Connection, pattern: str, paths: Sequence[str] | None) -> list[tuple[int, str]]:
    sql = """select id, title from documents
        where title like ?1 and (?2 = 'null' or path in (select value from json_each(?2)))"""
    return connection.execute(sql, (pattern, json.dumps(paths))).fetchall()


def _with_openings(connection: sqlite3.Connection, documents: list[int]) -> list[Hit]:
    sql = """select p.id, d.name, d.address, d.title, d.date, p.text, p.place, p.anchor, p.kinds
        from passages p join documents d on d.id = p.document where d.id = ? and not p.hidden order by p.id limit 1"""
    rows = [row for document in documents for row in connection.execute(sql, (document,))]
    copied = copies.needless(connection, [row[0] for row in rows], {})
    return [
        Hit(name, address, title, date, (Passage(text, where, False, anchor, kinds),))
        for n, name, address, title, date, text, where, anchor, kinds in rows
        if n not in copied
    ]

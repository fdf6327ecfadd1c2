"""How passages are found: what is indexed of each, how a question becomes an FTS5 query, and how matches rank."""

import re
import sqlite3
from dataclasses import dataclass

from orchestrator.model.document import Passage
from orchestrator.ports.index import Hit
from orchestrator.text.names import leads, names, phrase, subject
from orchestrator.text.terms import UNSPACED, keywords, spelled_out, words

VERSION = 1
"""Raise it when `SCHEMA` or `columns` changes, and every index is built again."""

COLUMNS = ("title", "heading", "body", "exact")
# It keeps no copy of the text, so a row is deleted by giving its `columns` again.
SCHEMA = f"""create virtual table passage_terms using fts5(
    {", ".join(COLUMNS)}, content='', tokenize='porter unicode61 remove_diacritics 2')"""

_WEIGHTS = "2.0, 1.5, 1.0, 1.0"
_MAX_TERMS = 64
_MAX_NAMES = 12
_LEADERS = 3
_NAMESAKES = 2
_FURTHER_PASSAGES = 0.15
_TITLE_ASKED_FOR = 1.3
"""How much more a passage counts when the query holds its document's whole title."""
_PASSAGES_A_DOCUMENT = 4
_IDENTIFIER = r"(?<![\w-])--?[A-Za-z][\w-]*+|%[A-Za-z]\b|\b(?:[A-Za-z]++(?:\+\+|#)|[^\W_]++(?:[_.]\w++)++|_\w++)"
_MARKS = str.maketrans({"_": "0u", "-": "0d", "+": "0p", "#": "0h", "%": "0c", ".": "0o"})


def columns(title: str, passage: Passage) -> tuple[str, ...]:
    """What is indexed of a passage, in the order of `COLUMNS`."""
    exact = " ".join(_identifiers(f"{passage.where} {passage.text}"))
    return _spaced(title), _spaced(passage.where), _spaced(passage.text), exact


def _identifiers(text: str) -> list[str]:
    """Each as one token that the tokenizer will neither split nor, as it ends in a digit, stem."""
    return [f"{name.translate(_MARKS)}0" for name in re.findall(_IDENTIFIER, text, re.ASCII)]


def _spaced(text: str) -> str:
    """Scripts that put no space between words are indexed as each pair of neighbouring characters."""
    if text.isascii():
        return text

    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(run[0][at : at + 2] for at in range(len(run[0])))} "

    return re.sub(f"[{UNSPACED}]+", pairs, text)


def match_expression(query: str) -> str:
    """Any of the query's terms. Each is quoted and holds no quote, so nothing is read as FTS syntax."""
    terms = dict.fromkeys([*_identifiers(query), *(keywords(f"{query} {spelled_out(query)}") or words(query))])
    lone_character = re.compile(f"[{UNSPACED}]").fullmatch
    quoted = [f'"{term}"*' if lone_character(term) else f'"{term}"' for term in list(terms)[:_MAX_TERMS]]
    # A name of several words counts once more where it stands whole, and once more in a title.
    named = dict.fromkeys(" ".join(words(query[start:end])) for start, end in names(query)[:_MAX_NAMES])
    whole = [f'"{name}" OR title : "{name}"' for name in named if " " in name and name not in terms]
    return " OR ".join([*quoted, *whole])


def search(connection: sqlite3.Connection, query: str, limit: int) -> list[Hit]:
    """Up to `limit` documents, best first. The last few places go to documents that the best ones name."""
    if not (expression := match_expression(query)):
        return []
    asked = phrase(query)

    def worth(found: _Found) -> float:
        best, *others = found.scores
        named = phrase(subject(found.hit.title)) in asked
        return (best + _FURTHER_PASSAGES * sum(others)) * (_TITLE_ASKED_FOR if named else 1)

    hits = [found.hit for found in sorted(_matching(connection, expression, limit * 15), key=worth, reverse=True)]
    kept = limit - limit // 3
    named = [hit for hit in _named_in(connection, hits[:_LEADERS], asked) if not _among(hit, hits[:kept])]
    matched = {hit.address: hit for hit in hits}
    named = [matched.get(hit.address, hit) for hit in named[: limit - kept]]
    return [hit for hit in hits if not _among(hit, named)][: limit - len(named)] + named


@dataclass(frozen=True, slots=True)
class _Found:
    hit: Hit
    scores: tuple[float, ...]


def _among(hit: Hit, hits: list[Hit]) -> bool:
    return any(hit.address == other.address for other in hits)


def _matching(connection: sqlite3.Connection, expression: str, passages: int) -> list[_Found]:
    rows = connection.execute(
        f"""select d.name, d.address, d.title, p.text, p.place, p.anchor, p.kinds, -m.score
        from (select rowid, bm25(passage_terms, {_WEIGHTS}) as score from passage_terms
              where passage_terms match ? order by score, rowid limit ?) as m
        join passages p on p.id = m.rowid join documents d on d.id = p.document
        order by m.score, d.address, p.id""",
        (expression, passages),
    )
    found: dict[tuple[str, str, str], list[tuple[Passage, float]]] = {}
    for name, address, title, text, where, anchor, kinds, score in rows:
        if len(best := found.setdefault((name, address, title), [])) < _PASSAGES_A_DOCUMENT:
            best.append((Passage(text, where, False, anchor, kinds), score))
    return [
        _Found(Hit(*document, tuple(passage for passage, _ in best)), tuple(score for _, score in best))
        for document, best in found.items()
    ]


def _named_in(connection: sqlite3.Connection, leaders: list[Hit], asked: str) -> list[Hit]:
    """The documents whose titles stand in the leaders' best passages: what a reader would look up next."""
    offers = []
    for place, leader in enumerate(leaders):
        text, own = leader.passages[0].text, phrase(subject(leader.title))
        for worth, name in leads(asked, leader.title, text)[: 2 * _MAX_NAMES]:
            offers += [
                (worth - place + (title == phrase(name)), hit)
                for hit in _titled(connection, name)
                if (title := phrase(subject(hit.title))) != own and title in phrase(text) and phrase(name) in title
            ][:_NAMESAKES]
    offers.sort(key=lambda offer: -offer[0])
    return list({hit.address: hit for _, hit in offers}.values())


def _titled(connection: sqlite3.Connection, name: str) -> list[Hit]:
    """Documents whose title holds the name, shortest title first, each with its opening passage."""
    rows = connection.execute(
        """select d.name, d.address, d.title, p.text, p.place, min(p.id)
        from (select rowid from passage_terms where passage_terms match ? limit 300) as m
        join passages p on p.id = m.rowid join documents d on d.id = p.document
        group by d.id order by length(d.title), d.address limit 8""",
        (f'title : "{" ".join(words(name))}"',),
    )
    return [Hit(name, address, title, (Passage(text, where),)) for name, address, title, text, where, _ in rows]

"""How passages are found: what is indexed of each, how a question becomes an FTS5 query, and how matches rank."""

import re
import sqlite3

from orchestrator.document import Passage
from orchestrator.names import names, phrase, subject
from orchestrator.ports.index import Hit
from orchestrator.terms import UNSPACED, keywords, words

VERSION = 1
"""Raise it when `SCHEMA` or `columns` changes, and every index is built again."""

COLUMNS = ("title", "heading", "body", "exact")
# It keeps no copy of the text, so a row is deleted by giving its `columns` again.
SCHEMA = f"""create virtual table passage_terms using fts5(
    {", ".join(COLUMNS)}, content='', tokenize='porter unicode61 remove_diacritics 2')"""

_WEIGHTS = "2.0, 1.5, 1.0, 1.0"
_MAX_TERMS = 64
_MAX_NAMES = 8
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
    terms = dict.fromkeys([*_identifiers(query), *(keywords(query) or words(query))])
    lone_character = re.compile(f"[{UNSPACED}]").fullmatch
    quoted = [f'"{term}"*' if lone_character(term) else f'"{term}"' for term in list(terms)[:_MAX_TERMS]]
    # A name of several words counts once more where it stands whole, and once more in a title.
    named = dict.fromkeys(" ".join(words(query[start:end])) for start, end in names(query)[:_MAX_NAMES])
    whole = [f'"{name}" OR title : "{name}"' for name in named if " " in name and name not in terms]
    return " OR ".join([*quoted, *whole])


def search(connection: sqlite3.Connection, query: str, limit: int) -> list[Hit]:
    """Up to `limit` documents, in the order of their best passages."""
    if not (expression := match_expression(query)):
        return []
    rows = connection.execute(
        f"""select d.name, d.address, d.title, p.text, p.place, m.score
        from (select rowid, bm25(passage_terms, {_WEIGHTS}) as score from passage_terms
              where passage_terms match ? order by score, rowid limit ?) as m
        join passages p on p.id = m.rowid join documents d on d.id = p.document
        order by m.score, d.address, p.id""",
        (expression, limit * 10),
    ).fetchall()
    asked = phrase(query)
    boost = {title: _TITLE_ASKED_FOR if phrase(subject(title)) in asked else 1.0 for title in {row[2] for row in rows}}
    rows.sort(key=lambda row: row[5] * boost[row[2]])  # bm25() is negative, and lower is better
    found: dict[tuple[str, str, str], list[Passage]] = {}
    for name, address, title, text, where, _ in rows:
        found.setdefault((name, address, title), []).append(Passage(text, where))
    return [Hit(*document, tuple(best[:_PASSAGES_A_DOCUMENT])) for document, best in list(found.items())[:limit]]

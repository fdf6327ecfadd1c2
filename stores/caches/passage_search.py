"""How passages are found by words: what is indexed of each, and how a question becomes an FTS5 query."""

import re
import sqlite3

from orchestrator.model.document import Passage
from orchestrator.text.names import names
from orchestrator.text.spelling import UNSPACED
from orchestrator.text.terms import keywords, words

VERSION = 1
"""Raise it when `SCHEMA` or `columns` changes, and every index is built again."""

COLUMNS = ("title", "heading", "body", "exact")
# It keeps no copy of the text, so a row is deleted by giving its `columns` again.
SCHEMA = f"""create virtual table passage_terms using fts5(
    {", ".join(COLUMNS)}, content='', tokenize='porter unicode61 remove_diacritics 2')"""

_WEIGHTS = "2.0, 1.5, 1.0, 1.0"
_MAX_TERMS = 64
_MAX_NAMES = 12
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


def matching(connection: sqlite3.Connection, query: str, count: int) -> list[tuple[int, float]]:
    """The passages that match best, by number, each with its score."""
    if not (expression := match_expression(query)):
        return []
    return connection.execute(
        f"""select rowid, -bm25(passage_terms, {_WEIGHTS}) as score from passage_terms
        where passage_terms match ? order by score desc, rowid limit ?""",
        (expression, count),
    ).fetchall()


def titled(connection: sqlite3.Connection, name: str) -> list[int]:
    """The first few hundred passages of documents whose title holds the name."""
    sql = "select rowid from passage_terms where passage_terms match ? limit 300"
    return [rowid for (rowid,) in connection.execute(sql, (f'title : "{" ".join(words(name))}"',))]

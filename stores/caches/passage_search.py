"""How passages are found by words: what is indexed of each, and how a question becomes an FTS5 query."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, filterfalse, pairwise, repeat

from orchestrator.model.document import Passage
from orchestrator.text.languages import STEMMERS, language_of, library_versions, possible_languages
from orchestrator.text.names import file_words, names, unnumbered
from orchestrator.text.spelling import fold, is_unspaced, pattern, plain, syllables, typed_words, words
from orchestrator.text.terms import Term, typed_terms
from orchestrator.text.word_forms import forms, halves, parts, stem

VERSION = f"6 {library_versions()}"
"""Raise the number when `SCHEMA` or what `_rows` gives changes, and every index is built again."""

_WEIGHTS = {"title": 2.0, "heading": 1.5, "body": 1.0, "exact": 1.0, "file": 2.0, "forms": 1.0, "parts": 0.5}
_COLUMNS = ", ".join(_WEIGHTS)
# It keeps no copy of the text, so a row is deleted by giving it again.
SCHEMA = f"create virtual table passage_terms using fts5({_COLUMNS}, content='', tokenize='porter ascii')"

OF_PATHS = """select p.id from documents d join passages p on p.document = d.id
    where d.path in (select value from json_each(:paths))"""

_MAX_TERMS = 64
_MAX_NAMES = 12
_SAMPLED = 6
"""The passages that a document's language is told from."""
_IDENTIFIER = re.compile(
    r"(?<![\w-])--?[A-Za-z][\w-]*+|%[A-Za-z]\b|\b(?:[A-Za-z]++(?:\+\+|#)|[^\W_]++(?:[_.]\w++)++|_\w++)", re.ASCII
)
_TYPOGRAPHY = "[\xa0-\xa9«»®°·×\u2010-\u2027€\u2190-\u2454\u2500-\u27bf]"
_MARKS = str.maketrans({"_": "0u", "-": "0d", "+": "0p", "#": "0h", "%": "0c", ".": "0o"})
_ACRONYM = re.compile(r"[A-Z](?<![A-Za-z][A-Z])[A-Z]{1,5}(?![A-Za-z])")


def add(connection: sqlite3.Connection, document: int, *, folders: bool = True) -> None:
    """Make the stored passages of a document searchable, by the names of its `folders` too."""
    _write(connection, document, None, folders)


def remove(connection: sqlite3.Connection, document: int) -> None:
    """Call it while the document and its passages are still stored as they were added."""
    _write(connection, document, "delete")


def _write(connection: sqlite3.Connection, document: int, command: str | None, folders: bool = True) -> None:
    address, title = connection.execute("select address, title from documents where id = ?", (document,)).fetchone()
    address = address if folders else address.rpartition("/")[2]
    sql = "select id, text, place from passages where document = ? and not hidden order by id"
    stored = connection.execute(sql, (document,))
    passages = {number: Passage(text, unnumbered(where)) for number, text, where in stored}
    rows = zip(passages, _rows(address, title, list(passages.values())), strict=True)
    connection.executemany(
        f"insert into passage_terms (passage_terms, rowid, {_COLUMNS}) values (?, ?{', ?' * len(_WEIGHTS)})",
        ((command, number, *row) for number, row in rows),
    )


def _rows(address: str, title: str, passages: Sequence[Passage]) -> Iterator[tuple[str, ...]]:
    """What is indexed of each passage of a document, in the order of `_WEIGHTS`."""
    sample = " ".join(passage.text[:200] for passage in passages[:: len(passages) // _SAMPLED + 1])
    usual = possible_languages(f"{title} {sample}")
    in_title = set(words(title))
    file = " ".join(word for word in file_words(address).split() if fold(word) not in in_title)
    title_tokens, file_tokens = _tokens(title), _tokens(file)
    for passage in passages:
        said = _without_typography(f"{passage.where} {passage.text}")
        whole = f"{title} {file} {said}"
        # A document may change language on the way, and few languages get far without an accent.
        languages = [] if said.isascii() else [each for each in possible_languages(said) if each != "en"]
        languages = languages if languages and language_of(said) else [each for each in usual if each != "en"]
        others = _other_stems(_words(whole), languages) if languages or not whole.isascii() else ("", "")
        exact = " ".join([*_identifiers(said), *_acronyms(whole)])
        yield title_tokens, _tokens(passage.where), _tokens(passage.text), exact, file_tokens, *others


def _without_typography(text: str) -> str:
    """Such signs are all that keeps much English from being ASCII, which is far quicker to index."""
    return text if text.isascii() else pattern(_TYPOGRAPHY).sub(" ", text)


def _words(text: str) -> list[str]:
    """As typed, with identifiers in their parts."""
    return pattern("[_#+]").sub(" ", " ".join(typed_words(text))).split()


def _tokens(text: str) -> str:
    """Folded, and stemmed unless in Latin letters. Those are left to FTS5, whose English stemmer costs no time."""
    text = _without_typography(text)
    return text if text.isascii() else _phrase(text)


@lru_cache(maxsize=100_000)
def _token(word: str) -> str:
    return folded if (folded := fold(word)).isascii() else stem(word)


def _other_forms(word: str, language: str) -> list[str]:
    return [form for form in forms(word, language) if form != _token(word)]


def _other_stems(typed: Sequence[str], languages: Sequence[str]) -> tuple[str, str]:
    """The words' other forms, with a mark for each language that they were made in, and the parts of compounds."""
    other, spaced = [*map(_mark, languages)], [*filterfalse(is_unspaced, typed)]
    if len(spaced) < len(typed):  # a lone character is found as the first of a pair, which the last of a run is not
        pairs = pairwise([*filter(is_unspaced, typed), ""])
        other += (last for pair, after in pairs if not after.startswith(last := syllables(pair)[-1]))
    spaced = spaced if languages else [*filterfalse(str.isascii, spaced)]
    found = [*map(_forms_and_parts, spaced, repeat(tuple(languages) or ("en",)))]
    return " ".join(chain(other, (each[0] for each in found))), " ".join(each[1] for each in dict.fromkeys(found))


@lru_cache(maxsize=100_000)
def _forms_and_parts(word: str, languages: tuple[str, ...]) -> tuple[str, str]:
    other = dict.fromkeys(form for language in languages for form in _other_forms(word, language))
    return " ".join(other), " ".join(dict.fromkeys(part for language in languages for part in parts(word, language)))


def _identifiers(text: str) -> list[str]:
    """Each as one token that the tokenizer will neither split nor, as it ends in a digit, stem."""
    pieces = filterfalse(str.isalnum, plain(text).split())
    return [*chain.from_iterable(map(_identifiers_in, pieces))]


@lru_cache(maxsize=50_000)
def _identifiers_in(piece: str) -> list[str]:
    return [f"{name.translate(_MARKS)}0" for name in _IDENTIFIER.findall(piece)]


def _acronyms(text: str) -> list[str]:
    return [_in_capitals(word) for word in dict.fromkeys(_ACRONYM.findall(text))]


def _in_capitals(word: str) -> str:
    """The tokenizer knows no case, and WHO is not "who"."""
    return f"{word}0k0"


def _mark(language: str) -> str:
    return f"0language0{language}"


def _is_indexed(connection: sqlite3.Connection, token: str, column: str = "") -> bool:
    sql = "select 1 from passage_terms where passage_terms match ? limit 1"
    return bool(connection.execute(sql, (f'{column} "{token}"',)).fetchone())


def _languages(connection: sqlite3.Connection, query: str) -> list[str]:
    """Those to stem the query in, besides English: its own where the index has that, else all that the index has."""
    if (own := possible_languages(query)) == ("en",):
        return []
    held = [language for language in STEMMERS if _is_indexed(connection, _mark(language))]
    return [language for language in held if language in own] or held


def _phrase(text: str) -> str:
    return " ".join(map(_token, _words(text)))


def _alternatives(connection: sqlite3.Connection, term: Term, languages: Sequence[str]) -> Iterator[str]:
    if term.isupper() and term.isascii():
        yield f'"{_in_capitals(term)}"'
    elif is_unspaced(term):
        yield f'"{term}"' if len(syllables(term)) > 1 else f'"{term}"*'
    else:
        yield f'"{_phrase(term.word)}"'
        for language in languages or ["en"]:
            split = halves(term.word, language, partial(_is_indexed, connection, column="- parts :"))
            yield from (f'"{form}"' for form in (*_other_forms(term.word, language), *split))


def match_expression(connection: sqlite3.Connection, query: str) -> str:
    """Any of the query's terms. Each is quoted and holds no quote, so nothing is read as FTS syntax."""
    languages = _languages(connection, query)
    phrases = [f'"{name}"' for name in _identifiers(query)[:_MAX_TERMS]]
    phrases += (each for term in typed_terms(query)[:_MAX_TERMS] for each in _alternatives(connection, term, languages))
    # A name of several words counts once more where it stands whole, and once more in a title.
    named = (_phrase(query[start:end]) for start, end in names(query)[:_MAX_NAMES])
    phrases += (f'"{name}" OR title : "{name}"' for name in named if " " in name and f'"{name}"' not in phrases)
    return " OR ".join(dict.fromkeys(phrases))


def matching(
    connection: sqlite3.Connection, query: str, count: int, paths: Sequence[str] | None = None
) -> list[tuple[int, float]]:
    """The passages that match best, by number, each with its score. `paths` narrows it to those files."""
    if not (expression := match_expression(connection, query)):
        return []
    return connection.execute(
        f"""select rowid, -bm25(passage_terms, {", ".join(map(str, _WEIGHTS.values()))}) as score from passage_terms
        where passage_terms match :expression {"" if paths is None else f"and +rowid in ({OF_PATHS})"}
        order by score desc, rowid limit :count""",
        {"expression": expression, "count": count, "paths": json.dumps(paths)},
    ).fetchall()


def titled(connection: sqlite3.Connection, name: str) -> list[int]:
    """The first few hundred passages of documents whose title holds the name."""
    sql = "select rowid from passage_terms where passage_terms match ? limit 300"
    return [rowid for (rowid,) in connection.execute(sql, (f'title : "{_phrase(name)}"',))]

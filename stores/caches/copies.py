"""Which documents are copies of one text, and which of them is cited.

Two with the very same passages are copies wherever they lie. So are namesakes in different formats, as far as the
words of the poorer stand in the better. Where it says something else, as a draft may, it is still found.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from orchestrator.model.document import Document

_FORMATS = "html htm xhtml docx odt xlsx ods xls pptx odp epub md markdown pdf doc rtf ipynb rst tex csv txt".split()
"""Best first: by how much of a text's headings, tables and places each keeps."""
_COPY_MARK = re.compile(r"^copy of |[ _-]+(?:copy|kopie|copie|copia)\b|\s?\(\d+\)")
_MARKUP = re.compile(r"\S*(?:[][{}<>|=`*_\\^~+]|\w:\S)\S*|^\W*\w{1,3}[.)] |\n", re.MULTILINE)
"""What one format shows and another does not, list numbers included. No phrase is compared across it."""
_NAMESAKES = 8
_MOSTLY = 0.5
_ASKED_BY_NAME = 1.2
"""Of identical copies, one that matches this much better has the question's words in its name."""


class _Copy(NamedTuple):
    number: int
    path: str


def fingerprint(document: Document, path: str) -> str:
    """Headings count: they may be all that says whom a text is about. A title that is the file's name does not."""
    title = "" if document.title in (path, PurePosixPath(path).stem) else document.title
    texts = (f"{passage.where}\n{passage.text}" for passage in document.passages if not passage.hidden)
    return hashlib.sha256("\n".join([title, *texts]).encode()).hexdigest()[:32]


def stem(path: str) -> str:
    """The name that a file shares with its copies."""
    name = _COPY_MARK.sub("", path.rstrip("/").rpartition("/")[2].lower())
    return re.sub(rf"(?:\.(?:{'|'.join(_FORMATS)}))?\.[a-z]\w*$", "", name)


def note_repeats(connection: sqlite3.Connection, number: int, path: str) -> None:
    """Compare a document that has just been stored with its namesakes: those beside it, and the latest others."""
    beside = path.rpartition(".")[0]
    rows = connection.execute(
        "select * from (select id, path from documents where stem = ?1 and path between ?2 and ?3 limit ?4) "
        "union select * from (select id, path from documents where stem = ?1 order by id desc limit ?4)",
        (stem(path), f"{beside}.", f"{beside}/", _NAMESAKES),
    )
    for other in [_Copy(*row) for row in rows if _quality(row[1]) != _quality(path)]:
        better, poorer = sorted((_Copy(number, path), other), key=_preference)
        said = _phrases_of(connection, better.number)
        passages = _passages(connection, poorer.number)
        repeated = [(n, poorer.number, better.number) for n, text, _ in passages if said.issuperset(_phrases(text))]
        # In two folders, one name and much the same words may be two contracts from one template.
        together = PurePosixPath(path).parent == PurePosixPath(other.path).parent
        if len(repeated) >= (_MOSTLY if together else 1) * len(passages):
            connection.executemany("insert or ignore into repeats values (?, ?, ?)", repeated)


def forget(connection: sqlite3.Connection, number: int) -> None:
    connection.execute("delete from repeats where document = ?1 or better = ?1", (number,))


def needless(connection: sqlite3.Connection, found: Sequence[int], scores: Mapping[int, float]) -> set[int]:
    """Of the passages that a search found, best first, those of documents that another of the found stands for."""
    rows = connection.execute(
        "select p.id, d.id, d.path, fingerprint from json_each(?) j join passages p on p.id = j.value "
        "join documents d on d.id = p.document order by j.key",
        (json.dumps(found),),
    ).fetchall()
    best: dict[int, int] = {}
    alike: dict[str, list[_Copy]] = {}
    for passage, number, path, text in rows:
        if number not in best:
            best[number] = passage
            alike.setdefault(text or str(number), []).append(_Copy(number, path))
    sql = "select document, better from repeats where passage in (select value from json_each(?))"
    dropped = {poorer for poorer, better in connection.execute(sql, (json.dumps([*best.values()]),)) if better in best}
    for copies in alike.values():
        score = {copy: scores.get(best[copy.number], 0.0) for copy in copies}
        least = max(score.values()) / _ASKED_BY_NAME
        kept = min(copies, key=lambda copy: (copy.number in dropped, score[copy] < least, _preference(copy)))
        dropped.update(copy.number for copy in copies if copy != kept)
    return {passage for passage, number, *_ in rows if number in dropped}


def count(connection: sqlite3.Connection, held: str, parameters: Sequence[str]) -> int:
    """How many of the documents that meet the condition `held` are copies of others that do."""
    sql = f"select id, fingerprint from documents where fingerprint != '' and {held}"
    texts = dict(connection.execute(sql, parameters))
    pairs = connection.execute("select distinct document, better from repeats")
    poorer = {document for document, better in pairs if document in texts and better in texts}
    return len(texts) - len({text for number, text in texts.items() if number not in poorer})


def _quality(path: str) -> int:
    _, dot, ending = path.rpartition("/")[2].lower().rpartition(".")
    return _FORMATS.index(ending) if ending in _FORMATS else len(_FORMATS) if dot else 0  # a page may have no ending


def _preference(copy: _Copy) -> tuple[int, bool, int, int, str]:
    path = copy.path.lower()
    return _quality(path), bool(_COPY_MARK.search(path.rpartition("/")[2])), path.count("/"), len(path), path


def _passages(connection: sqlite3.Connection, number: int) -> list[tuple[int, str, str]]:
    sql = "select id, text, place from passages where document = ? and not hidden order by id"
    return connection.execute(sql, (number,)).fetchall()


def _phrases_of(connection: sqlite3.Connection, number: int) -> set[tuple[str, ...]]:
    """Each run of up to three words, in the text or in a heading."""
    passages = _passages(connection, number)
    words = _words(" ".join([*(text for _, text, _ in passages), *dict.fromkeys(place for *_, place in passages)]))
    return {*zip(words), *pairwise(words), *zip(words, words[1:], words[2:], strict=False)}


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    yield from zip(re.findall(r"\b\d+\b", " ".join(re.findall(r"\S*=\S*", text))))
    for words in filter(None, map(_words, _MARKUP.split(text))):
        yield from zip(words, words[1:], words[2:], strict=False) if len(words) > 2 else [tuple(words)]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())

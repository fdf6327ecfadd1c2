"""The tables of an index, and how a document is put in them and taken out."""

from sqlite_utils import Database

from orchestrator.ports.index import File, IndexEntry
from orchestrator.version import __version__
from stores.caches import copies, passage_search

# Any release may parse or cut differently, so none trusts another's passages.
FORMAT = f"{__version__}/14/{passage_search.VERSION}"

_TABLES: dict[str, dict[str, type]] = {
    "files": {"path": str, "stamp": str, "digest": str},
    "skipped": {"path": str, "line": int, "reason": str},
    "documents": {
        "id": int,
        "path": str,
        "version": str,  # the digest of the file in which it was last seen
        "address": str,
        "name": str,
        "digest": str,
        "title": str,
        "size": int,
        "date": str,
        "notes": str,
        "fingerprint": str,
        "stem": str,
    },
    # A passage whose words all stand in a better copy of its document.
    "repeats": {"passage": int, "document": int, "better": int},
    "memos": {"name": str, "value": str},
    "passages": {"id": int, "document": int, "text": str, "place": str, "hidden": int, "anchor": str, "kinds": str},
    "vector_blocks": {"block": int, "model": str, "passages": bytes, "vectors": bytes},
}
_KEYS = {
    "files": "path",
    "documents": "id",
    "repeats": ("passage", "better"),
    "memos": "name",
    "passages": "id",
    "vector_blocks": ("block", "model"),
}
BLOCK = 256
"""Passages whose vectors share a row. See `passage_vectors`."""
_INDEXES = {
    "skipped": ["path"],
    "documents": ["path", "stem"],
    "passages": ["document"],
    "repeats": ["document", "better"],
}


def is_current(db: Database) -> bool:
    found = db.execute("select 1 from sqlite_master where name = 'format'").fetchone()
    return bool(found and db.execute("select 1 from format where name = ?", (FORMAT,)).fetchone())


def create(db: Database) -> None:
    # Virtual tables first: dropping one drops the tables that hold its data.
    for (name,) in db.execute("select name from sqlite_master where type = 'table' order by rootpage").fetchall():
        db.execute(f'drop table if exists "{name}"')
    for name, columns in _TABLES.items():
        table = db.create_table(name, columns, pk=_KEYS.get(name))
        for column in _INDEXES.get(name, ()):
            table.create_index([column])
    db.table("documents").create_index(["address"], unique=True)
    db.execute(passage_search.SCHEMA)
    db.table("format").insert({"name": FORMAT})


def put(db: Database, file: File, entry: IndexEntry) -> None:
    execute, document = db.conn.execute, entry.document
    if old := execute("select id, digest, notes from documents where address = ?", (entry.address,)).fetchone():
        if old[1:] == (entry.digest, "\n".join(document.notes)):
            execute("update documents set version = ? where id = ?", (file.digest, old[0]))
            return
        _forget(db, old[0])
    size = sum(not passage.hidden for passage in document.passages)
    row = (file.path, file.digest, entry.address, entry.id, entry.digest, document.title, size, document.date)
    # The lines of a corpus have the ids that their owner gave them, so none stands for another.
    whole = entry.digest == file.digest
    marks = (copies.fingerprint(document, file.path), copies.stem(file.path)) if whole else ("", None)
    values = (*row, "\n".join(document.notes), *marks)
    number = execute(f"insert into documents values (null{', ?' * len(values)})", values).lastrowid or 0
    passages = ((number, each.text, each.where, each.hidden, each.anchor, each.kinds) for each in document.passages)
    db.conn.executemany("insert into passages values (null, ?, ?, ?, ?, ?, ?)", passages)
    _drop_vectors(db, number)
    passage_search.add(db.conn, number)
    if whole:
        copies.note_repeats(db.conn, number, file.path)


def forget_others(db: Database, file: File) -> None:
    """Drop what earlier versions of the file held and this one does not."""
    db.execute("delete from skipped where path = ?", (file.path,))
    sql = "select id from documents where path = ? and version != ?"
    for (number,) in db.execute(sql, (file.path, file.digest)).fetchall():
        _forget(db, number)


def _forget(db: Database, document: int) -> None:
    passage_search.remove(db.conn, document)
    copies.forget(db.conn, document)
    _drop_vectors(db, document)
    db.execute("delete from passages where document = ?", (document,))
    db.execute("delete from documents where id = ?", (document,))


def _drop_vectors(db: Database, document: int) -> None:
    """The blocks that hold its passages. A trigger would make FTS5 write out its terms after every document."""
    blocks = f"select id / {BLOCK} from passages where document = ?"
    db.conn.execute(f"delete from vector_blocks where block in ({blocks})", (document,))

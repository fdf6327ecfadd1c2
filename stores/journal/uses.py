"""The table `uses`: the pages and sources of each run, so that a purge learns what is shared and reads no event."""

from collections.abc import Iterator

from sqlite_utils import Database

from orchestrator.model import events as ev
from orchestrator.text.urls import canonical

COLUMNS = """(
            -- What each run may have left in a cache. `purge` removes what no other run used.
            run_id text not null,
            kind text not null,  -- page or source
            name text not null,  -- a page's address in canonical form, or an option of a source
            primary key (run_id, kind, name)
        ) without rowid"""


def note_uses(db: Database, entry: ev.Entry) -> None:
    """A page may be cached under any of its addresses: as found in a search, as requested, and after redirects."""
    sql = "insert or ignore into uses values (?, ?, ?)"
    match entry.event:
        case ev.RunStarted(settings=settings):
            options = _texts(settings.model_dump(mode="json", include={"sources"}))
            db.conn.executemany(sql, ((entry.run_id, "source", option) for option in options))
        case ev.ActionStarted(step="read", target=url) | ev.RequestSent(method="GET", url=url) | ev.PageRead(url=url):
            db.execute(sql, (entry.run_id, "page", canonical(url)))


def fill_from_format_2(db: Database) -> None:
    """Reads every event."""
    db.conn.create_function("canonical", 1, lambda url: canonical(str(url)))
    db.execute("""
        insert or ignore into uses
        select run_id, 'page', canonical(url) from (
            select run_id, url from requests where method = 'GET'
            union select run_id, json_extract(data, iif(type = 'page_read', '$.url', '$.target')) from events
            where (type = 'page_read' or type = 'action_started' and instr(action, '.read.')) and json_valid(data))
        union all
        select run_id, 'source', given.atom from events, json_tree(data, '$.settings.sources') as given
        where seq = 1 and json_valid(data) and given.type = 'text'""")


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)

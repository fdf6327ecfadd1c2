"""docs/schema.md describes the real database, and its queries work."""

import sqlite3

import pytest

from docs.make_schema import PAGE, QUERIES, page
from tests.support.audited import sql


def test_the_page_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == page(), "run: python docs/make_schema.py"


@pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 38), reason="the queries need SQLite 3.38")
def test_each_query_finds_something(recorded, cli, db):
    assert cli("recheck", recorded.id).code == 3  # its servers are gone
    assert [title for title, query in QUERIES.items() if not sql(db, query)] == []

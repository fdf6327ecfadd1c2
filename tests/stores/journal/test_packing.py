"""What is stored once reads back as it was, by plain SQL."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from orchestrator.errors import StorageError
from orchestrator.model import events as ev
from stores.database import transaction
from stores.journal import Journal
from stores.journal.tables import write_entries
from tests.support.audited import _recorded, recorded  # noqa: F401

BITS = [*'"\\\n\t\x7f\x01 ,:{}[]%é漢😀…。\u2028', '","', "\\n", "\\u0000", ". ", "the light ", "of Gull Rock", "1874"]


@pytest.fixture
def journal(db):
    with closing(Journal(db)) as journal:
        yield journal


def send(journal, run_id, seq, body):
    event = ev.RequestSent(action="a", service="s", method="POST", url="http://127.0.0.1/", body=body)
    write_entries(journal.db, [ev.Entry(run_id, seq, "2026-01-01T00:00:00.000Z", 0.0, event)], journal.packers)
    return event.model_dump_json(), body


def shown(db):
    with closing(sqlite3.connect(db)) as plain:
        return plain.execute(
            "select data, body from events join requests using (run_id, seq) order by run_id, seq"
        ).fetchall()


def stored_share(db):
    with closing(sqlite3.connect(db)) as plain:
        size = "(select sum(length(cast(data as blob))) from {})"
        return plain.execute(f"select 1.0 * {size.format('stored_events')} / {size.format('events')}").fetchone()[0]


def test_any_text_comes_back_however_often_it_was_escaped(journal, db):
    rng, sent = random.Random(1), []
    with transaction(journal.db):
        for run in range(30):
            texts = ["".join(rng.choices(BITS, k=rng.randrange(80))) for _ in range(5)]
            for seq in range(1, 13):
                body = rng.choice(BITS).join(text[rng.choice([0, 0, 3]) :] for text in rng.choices(texts, k=3))
                for _ in range(rng.randrange(4)):
                    body = json.dumps({"text": body}, ensure_ascii=rng.random() < 0.1)
                sent.append(send(journal, f"{run:02}", seq, body))
    assert shown(db) == sent and stored_share(db) < 0.6


def test_long_events_and_odd_bodies_come_back(journal, db):
    rng = random.Random(2)
    long = "".join(f'"{rng.getrandbits(400):x}' for _ in range(700))
    with transaction(journal.db):
        bodies = [long, long, long * 4, '"a' * 9000, "", "a\0b", long[-3000:]]
        sent = [send(journal, "run", seq, body) for seq, body in enumerate(bodies, 1)]
    assert shown(db) == sent


def test_nothing_refers_to_a_write_that_was_rolled_back(journal, db):
    text = "The Gull Rock light was first lit in 1874."
    with transaction(journal.db):
        first = send(journal, "run", 1, "Hello")
    with pytest.raises(InterruptedError), transaction(journal.db):
        send(journal, "run", 2, text)
        raise InterruptedError
    with transaction(journal.db):
        later = [send(journal, "run", 2, "Something else"), send(journal, "run", 3, text)]
    assert shown(db) == [first, *later]


@pytest.mark.parametrize("damage", ["data || char(10, 9)", "substr(data, 9)", "char(10)"])
def test_damage_beneath_the_view_is_named(journal, damage):
    with transaction(journal.db):
        for seq in (1, 2):
            send(journal, "run", seq, "The Gull Rock light was first lit in 1874.")
    journal.db.execute("drop trigger events_are_not_edited")
    journal.db.execute(f"update stored_events set data = {damage} where seq = 1")
    assert len(journal.rows("select body from requests")) == 2
    with pytest.raises(StorageError, match=r"Event \d of run run"):
        journal.entries("run")


def test_a_real_run_is_stored_in_under_half_its_length(recorded, db):  # noqa: F811
    assert stored_share(db) < 0.45, "has phrases.txt fallen behind the events and prompts?"

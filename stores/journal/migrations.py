"""The journal's formats. A released migration is never edited: a change is a new function at the end of the list."""

from importlib.resources import files

from sqlite_utils import Database

from stores.database import Migration
from stores.journal import uses
from stores.journal.search_words import search_words


def _runs_and_events(db: Database) -> None:
    for statement in (
        """create table events (
            run_id text not null,  -- starts with 'tool-' for work outside a run, such as `research jev search`
            seq integer not null,  -- from 1, with no holes
            at text not null,  -- UTC
            seconds real not null,  -- the run's working time so far
            type text not null,
            action text,  -- the action that it belongs to, if any
            data text not null,  -- JSON
            digest text not null,  -- SHA-256 of the previous digest and this row
            primary key (run_id, seq)
        )""",
        """create table runs (
            run_id text primary key,
            question text not null,
            status text not null,  -- running (also when its process has died), paused, answered, thin or no_evidence
            stop_reason text,
            short_answer text,
            judge text not null,
            rounds integer not null default 0,
            max_rounds integer not null,
            started_at text not null,
            updated_at text not null,
            seconds real not null default 0,
            tokens integer not null default 0,
            usd real not null default 0,
            events integer not null default 0,  -- how many there are
            digest text not null default ''  -- of the last one
        )""",
        "create index runs_by_age on runs (started_at)",
        "create index runs_by_status on runs (status, started_at)",
        """create table rounds (
            run_id text not null references runs on delete cascade,
            round integer not null,
            query text not null,  -- one a line, when the first round has several
            proposed_by text not null,  -- question, user, evidence or model
            results integer,  -- left to rank, once merged and screened
            flagged integer,
            selected integer,
            reading_failed integer,  -- results were selected and none opened
            status text,  -- ok, partial or fail_open
            decision text,  -- unknown when the run's judge did not answer
            decided_by text,
            followed text,  -- the decision that was acted on
            sufficiency real,
            next_query text,
            screening text,
            primary key (run_id, round)
        )""",
        """create table reading_failures (
            run_id text not null references runs on delete cascade,
            seq integer not null,
            at text not null,
            round integer not null,
            url text not null,
            attempt integer not null,
            reason text not null,
            primary key (run_id, seq)
        )""",
        """create table requests (
            run_id text not null,
            seq integer not null,
            at text not null,  -- written before the request was sent
            service text not null,
            method text not null,
            host text not null,
            url text not null,
            body text not null,  -- as sent; headers are not kept
            primary key (run_id, seq)
        )""",
        "create index requests_by_age on requests (at)",
        """create table manifests (
            run_id text not null,
            seq integer not null,
            at text not null,
            fingerprint text not null,  -- stands for the origin, credentials and allowances
            origin text not null,
            name text not null,
            version text not null,
            body text not null,  -- JSON, as the site sent it
            primary key (run_id, seq)
        )""",
        "create index manifests_by_fingerprint on manifests (fingerprint, at)",
        """create trigger events_are_not_edited before update on events
            begin select raise(abort, 'events are append-only'); end""",
        """create trigger events_go_only_with_their_run before delete on events
            when exists (select 1 from runs where run_id = old.run_id)
            begin select raise(abort, 'events are append-only'); end""",
        """create trigger no_round_starts_past_max_rounds before insert on events
            when new.type = 'round_started'
                and json_extract(new.data, '$.round') > (select max_rounds from runs where run_id = new.run_id)
            begin select raise(abort, 'a round past max_rounds'); end""",
        """create trigger no_round_past_max_rounds before insert on rounds
            when new.round > (select max_rounds from runs where run_id = new.run_id)
            begin select raise(abort, 'a round past max_rounds'); end""",
    ):
        db.execute(statement)


def _batches(db: Database) -> None:
    for statement in (
        """create table batches (
            -- One row for each output file of `research batch`.
            batch_id text primary key,
            out text not null,  -- the absolute path of its output file, by which it is known
            usd real not null default 0,  -- spent so far; a paid call that was cut off counts at its estimate
            out_digest text not null default '',  -- SHA-256 of the output as last written
            next_digest text not null default '',  -- of the output that was about to replace it
            retrying text not null default '',  -- the statuses of a --retry that has not come to its end
            submission text  -- JSON, while rows are out on Temporal
        )""",
        """create table batch_rows (
            -- Which run answers each row of a batch. The row's own columns are not stored.
            batch_id text not null references batches on delete cascade,
            key text not null,  -- a digest of the row's id, its question and the settings that affect its answer
            row_id text not null,  -- empty for a row with no id
            run_id text not null,  -- its latest run
            again integer not null default 0,  -- it is to get a new run: --retry, or a service was failing
            primary key (batch_id, key)
        ) without rowid""",
    ):
        db.execute(statement)


def _recorded_outcomes(db: Database) -> None:
    """Events now hold outcomes that a release of format 2 would ignore, and so misread."""
    _reviews_and_lists(db)
    db.execute(f"create table uses {uses.COLUMNS}")
    uses.fill_from_format_2(db)
    _text_stored_once(db)


def _reviews_and_lists(db: Database) -> None:
    db.conn.create_function("search_words", 1, search_words)
    for statement in (
        "alter table runs add column confidence real",
        "alter table runs add column section_of text /* the report or question that it is a section of */",
        "alter table runs add column search_words text not null default '' /* the question, bare of accents */",
        "update runs set search_words = search_words(question)",
        """create table reviews (
            -- What people said of a run's answer. It is append-only, and a run's last row counts.
            run_id text not null references runs on delete cascade,
            seq integer not null,  -- from 1
            at text not null,
            reviewer text not null,  -- the name that they gave
            verdict text not null,  -- accepted, edited, rejected, or withdrawn to take those before it back
            short_answer text not null,  -- of an edit
            answer text not null,  -- of an edit
            note text not null,
            primary key (run_id, seq)
        ) without rowid""",
        """create trigger reviews_are_not_edited before update on reviews
            begin select raise(abort, 'reviews are append-only'); end""",
        """create trigger reviews_go_only_with_their_run before delete on reviews
            when exists (select 1 from runs where run_id = old.run_id)
            begin select raise(abort, 'reviews are append-only'); end""",
        "alter table batches add column command text not null default '' /* as last given, for a shell */",
        "alter table batches add column folder text not null default '' /* where it was given */",
        "alter table batches add column job text not null default '' /* JSON: how to write the output again */",
        "alter table batches add column paused text not null default '' /* why it last stopped beginning rows */",
        "alter table batches add column size integer not null default 0 /* how many rows it then had */",
        """create table batch_places (
            -- The rows of a batch, or the cells of a grid, in the input's order at the last start.
            batch_id text not null references batches on delete cascade,
            position integer not null,  -- from 1
            key text not null,  -- as in batch_rows; empty for a row that cannot be asked
            label text not null,  -- its id, or else its place in the input
            document text not null,  -- in a grid
            question text not null,
            problem text not null,  -- why it cannot be asked
            run_id text,  -- its latest run, with which it is purged
            primary key (batch_id, position)
        ) without rowid""",
        "create index batch_places_by_key on batch_places (key)",
        """create table batch_attempts (
            -- Every run that a row has had.
            run_id text primary key,
            batch_id text not null references batches on delete cascade,
            key text not null
        ) without rowid""",
        "create index batch_attempts_by_key on batch_attempts (key)",
        """create trigger a_row_gets_a_run after insert on batch_rows begin
            insert or replace into batch_attempts values (new.run_id, new.batch_id, new.key);
            update batch_places set run_id = new.run_id where key = new.key and +batch_id = new.batch_id;
        end""",
        "insert or replace into batch_attempts select run_id, batch_id, key from batch_rows",
        """insert into batch_places
            select batch_id, row_number() over (partition by batch_id order by runs.rowid), key, row_id, '', question,
                '', run_id
            from batch_rows join runs using (run_id)""",
        "update batches set size = (select count(*) from batch_places where batch_id = batches.batch_id)",
    ):
        db.execute(statement)


def _text_stored_once(db: Database) -> None:
    """`events` and `requests` become views, which show what the tables did. No stored row changes."""

    def escaped(text: str) -> str:
        return rf"""replace(replace({text}, '\', '\\'), '"', '\"')"""

    # Cut at each line break, an event is pieces that start with a reference, but for the first. See packing.py.
    pieces = f"""'["' || replace({escaped("event.data")}, char(10), '","') || '"]'"""
    code, start, length = (f"(unicode(substr(value, {place}, 1)) - 32)" for place in (1, 2, 3))
    words = f"""substr(iif({code} / 3 % 2,
                    (select text from phrases where id = {code} / 6),
                    (select data from stored_events where run_id = event.run_id and seq = event.seq - {code} / 6)
                ), {start} + 1, {length})"""
    for statement in (
        "pragma legacy_alter_table = on",  # or a user's own views would follow the tables, and show packed text
        "alter table events rename to stored_events",
        "alter table requests rename to stored_requests",
        "pragma legacy_alter_table = off",
        "alter table stored_requests add column body_in_event integer not null default 0",
        "create table phrases (id integer primary key, text text not null)",
        f"""create view events as
            select run_id, seq, at, seconds, type, action, iif(instr(data, char(10)), coalesce((
                select group_concat(iif(key = 0, value, coalesce(case {code} % 3
                when 0 then {words}
                when 1 then substr({escaped(words)}, 1, {length})
                else substr({escaped(escaped(words))}, 1, {length})
                end, '') || substr(value, 4)), '')
                from json_each(iif(json_valid({pieces}), {pieces}, '[]'))
            ), ''), data) as data, iif(typeof(digest) = 'blob', lower(hex(digest)), digest) as digest
            from stored_events as event""",
        # The offset keeps SQLite from spelling the event out twice.
        """create view requests as
            select run_id, seq, at, service, method, host, url, iif(body_in_event, coalesce((
                select iif(json_valid(data), json_extract(data, '$.body'), null)
                from (select data from events where run_id = request.run_id and seq = request.seq limit 1 offset 0)
            ), ''), body) as body
            from stored_requests as request""",
        """create trigger events_can_be_copied_in instead of insert on events begin
            insert into stored_events
            values (new.run_id, new.seq, new.at, new.seconds, new.type, new.action, new.data, new.digest);
        end""",
        """create trigger requests_can_be_copied_in instead of insert on requests begin
            insert into stored_requests
            values (new.run_id, new.seq, new.at, new.service, new.method, new.host, new.url, new.body, 0);
        end""",
        *(
            f"""create trigger events_refuse_{change} instead of {change} on events
                begin select raise(abort, 'events are append-only'); end"""
            for change in ("update", "delete")
        ),
    ):
        db.execute(statement)
    # Each database keeps the phrases that it began with, so the file may be renewed as prompts and events change.
    phrases = files("stores.journal").joinpath("phrases.txt").read_text(encoding="utf-8").splitlines()
    db.conn.executemany("insert into phrases (text) values (?)", zip(phrases))


MIGRATIONS: tuple[Migration, ...] = (_runs_and_events, _batches, _recorded_outcomes)

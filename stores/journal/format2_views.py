"""Let a file of format 2 that is open only for reading, and so is not migrated, answer what today's lists ask."""

from stores.database import plain_errors
from stores.journal import Journal
from stores.journal.search_words import search_words

# Temporary views are never written to the file, and they hide its tables of the same name.
_VIEWS = {
    "runs": """select rowid as rowid, *, null as confidence, null as section_of, search_words(question) as search_words
               from main.runs""",
    "reviews": """select '' as run_id, 0 as seq, '' as at, '' as reviewer, '' as verdict, '' as short_answer,
                  '' as answer, '' as note where 0""",
    "batches": """select rowid as rowid, *, '' as command, '' as folder, '' as job, '' as paused, 0 as size
                  from main.batches""",
    "batch_attempts": "select run_id, batch_id, key from batch_rows",
    "batch_places": """select batch_id, runs.rowid as position, key, row_id as label, '' as document, question,
                       '' as problem, run_id from batch_rows join main.runs using (run_id)""",
}


def add_views(journal: Journal) -> None:
    if journal.rows("select 1 from pragma_table_info('reviews') limit 1"):
        return
    with plain_errors(journal.path):
        journal.db.conn.create_function("search_words", 1, search_words)
        for name, query in _VIEWS.items():
            journal.db.execute(f"create temp view {name} as {query}")

"""A small manual with chapters and two products, as a folder or behind a search engine, for reports and follow-ups."""

import sqlite3
from contextlib import closing

from orchestrator.text.terms import stems, terms
from research.audit.verify import Verifier
from stores.journal.records import Records
from tests.support.lighthouse import page
from tests.support.server import Reply

MANUAL = {
    "backups.md": """# Backups

A backup is a full copy of the store, taken while the server goes on working.

## Backup schedule

A backup runs every night at two, unless the server is busy with an import. Old backups are kept for 14 days.

## Restoring a backup

To restore a backup, stop the server and give its name to the restore command.

## Backup encryption

Every backup is encrypted with the key of its store before it leaves the machine.
""",
    "team.md": "# Team plan\n\nThe Team plan has 25 seats for the members of one company.\n\n"
    "## Price\n\nThe Team plan costs 40 euros a month, which is its whole price.\n",
    "solo.md": "# Solo plan\n\nThe Solo plan has 1 seat for a person who works alone.\n\n"
    "## Price\n\nThe Solo plan costs 9 euros a month, which is its whole price.\n",
    "uploads.md": "# Uploads\n\nThe largest upload is 250 MB, and a larger one is refused.\n",
}
PAGES = {
    "backups": ("Backups", "Old backups are kept for 14 days in the vault.", "Backups are encrypted with AES."),
    "uploads": ("Uploads", "The largest upload is 250 MB, and a larger one is refused."),
    "logs": ("Logs", "Old logs are kept for 90 days on the disk."),
}
OUTLINE = ["How long are old backups kept?", "What is the largest upload?", "How long are old logs kept?"]


def folder(root, files=MANUAL):
    """Settings that search it."""
    (manual := root / "kiln").mkdir()
    for name, text in files.items():
        (manual / name).write_text(text, encoding="utf-8")
    return {"sources": [{"docs": str(manual)}], "judge": "lexical"}


class Engine:
    """Finds each page that shares a word with the query. A query that holds `refused` gets an error."""

    def __init__(self, server):
        self.server, self.refused = server, ()
        server.routes |= {f"/{name}": page(*parts) for name, parts in PAGES.items()} | {"/search": self._search}
        self.settings = {"sources": [{"searxng": server.url}], "judge": "lexical"}

    @property
    def queries(self):
        return [request.query["q"] for request in self.server.seen("/search")]

    def _search(self, request):
        if any(word in request.query["q"] for word in self.refused):
            return Reply("Forbidden", 403)
        found = [
            name for name, parts in PAGES.items() if not stems(" ".join(parts)).isdisjoint(terms(request.query["q"]))
        ]
        return {
            "results": [{"url": f"{self.server.url}/{n}", "title": PAGES[n][0], "content": PAGES[n][1]} for n in found]
        }


def said(part):
    return " ".join(claim.text for claim in part.claims)


def problems(db, run_id):
    with closing(Records(db)) as records, closing(Verifier(records)) as verifier:
        return [problem.message for problem in verifier.verify(run_id).problems]


def run_ids(db):
    with closing(sqlite3.connect(db)) as journal:
        return {run_id for (run_id,) in journal.execute("select run_id from events") if not run_id.startswith("tool-")}
